"""The third step: the probability of support, from the entailment model and the words shared."""

import json
import math
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibid_services.fact_check.evidence import coverage
from ibid_services.fact_check.figures import lacking
from ibid_services.fact_check.flaws.edits import Comparison
from ibid_services.fact_check.statement import mentioned

CALIBRATION = Path(__file__).with_name("calibration.json")

_USUAL_WORDS = 50  # added to a length, so that a very short passage gains nothing by it


class Entailment(NamedTuple):
    entails: float
    neutral: float
    contradicts: float
    # The model's inner view of the claim. It shows partial support, which its three labels do not.
    vector: NDArray[np.float32]


class Calibration(NamedTuple):
    """A logistic model, fitted on people's labels by scripts/calibrate_checker.py."""

    threshold: float  # the least score that counts as support
    weights: dict[str, float]
    vector_weights: list[float]

    def score(self, comparison: Comparison, model: Entailment) -> float:
        odds = sum(self.weights[name] * x for name, x in features(comparison, model).items())
        return 1 / (1 + math.exp(-odds - float(model.vector @ self.vector_weights)))


@cache
def calibration() -> Calibration:
    return Calibration(**json.loads(CALIBRATION.read_text()))


def features(comparison: Comparison, model: Entailment) -> dict[str, float]:
    claim, premise = comparison.claim, comparison.premise
    passages = [excerpt.text for excerpt in premise.excerpts]
    pairs = set(pairwise(claim.term_list))
    shared_pairs = {pair for text in passages for pair in pairwise(text.term_list) if pair in pairs}
    lacked = lacking(claim.figures, (figure for text in passages for figure in text.figures))
    held = [max(mentioned(name, text.mentions) for text in passages) for name in claim.names]
    return {
        "bias": 1,
        "entailment": math.log(model.entails / (model.neutral + model.contradicts)),
        "contradiction": math.log(model.contradicts / (model.neutral + model.entails)),
        "surely_entails": model.entails,
        "surely_contradicts": model.contradicts,
        "terms_held": coverage(claim, [premise.said]),
        "terms_lacked": math.log1p(len(claim.terms.difference(*(p.terms for p in passages)))),
        "pairs_held": len(shared_pairs) / max(1, len(pairs)),
        "lacks_a_figure": any(not figure.minor for figure in lacked),
        "lacks_a_name": 0 in held,
        "passage_length": math.log(sum(len(text.words) for text in passages) + _USUAL_WORDS),
    }
