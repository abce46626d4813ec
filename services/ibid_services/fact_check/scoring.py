"""The third step: the probability of support, from the entailment model and the words shared."""

import json
import math
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ibid_services.fact_check.evidence import coverage
from ibid_services.fact_check.figures import lacking
from ibid_services.fact_check.flaws import Comparison
from ibid_services.fact_check.statement import mentioned

CALIBRATION = Path(__file__).with_name("calibration.json")


class Entailment(NamedTuple):
    entails: float
    neutral: float
    contradicts: float


class Calibration(NamedTuple):
    """A logistic model, fitted by scripts/calibrate_checker.py."""

    weights: Mapping[str, float]
    # The least score that counts as support.
    threshold: float

    def score(self, features: Mapping[str, float]) -> float:
        return 1 / (1 + math.exp(-sum(self.weights[name] * x for name, x in features.items())))


@cache
def calibration() -> Calibration:
    return Calibration(**json.loads(CALIBRATION.read_text()))


def features(comparison: Comparison, model: Entailment) -> dict[str, float]:
    claim, premise = comparison.claim, comparison.premise.said
    return {
        "bias": 1,
        "entailment": math.log(model.entails / (model.neutral + model.contradicts)),
        "coverage": coverage(claim, [premise]),
    }
