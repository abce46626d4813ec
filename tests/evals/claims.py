"""Scores the checker with no provider: on people's labels, and on altered paraphrases.

    python -m tests.evals.claims FOLDER

FOLDER holds `claims/`, as scripts/calibrate_checker.py reads it. The shipped calibration has seen
those rows, so each is scored here by a fit that saw nothing of its group.
"""

import asyncio
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from ibid.v1.evidence_pb2 import Passage
from ibid.v1.report_pb2 import Claim
from ibid_services.fact_check.cascade import judge
from ibid_services.fact_check.evidence import Excerpt
from ibid_services.fact_check.scoring import calibration
from ibid_services.fact_check.statement import Statement
from scripts.calibrate_checker import held_out, judged, measures, read_cases
from tests.evals.paraphrases import generated, written


async def on_labels(folder):
    cases = await read_cases(folder)
    verdicts = judged(cases, held_out(cases, lambda case: case.fold), calibration().threshold)
    auroc, balanced, good_passed, bad_passed, *_ = measures(cases, verdicts)["mean"]
    return {
        "AUROC": auroc,
        "balanced accuracy": balanced,
        "good claims supported": good_passed,
        "bad claims not supported": 1 - bad_passed,
    }


async def on_paraphrases(name, cases):
    right = defaultdict(list)
    for case in cases:
        result = await judge(Statement(case.claim), [Excerpt(Passage(text=case.evidence))])
        right[case.kind].append((result.verdict == Claim.SUPPORTED) == (case.kind == "faithful"))
    return {f"{name}, {kind}: right": mean(results) for kind, results in right.items()}


async def scores(data: Path) -> dict[str, float]:
    return (
        await on_labels(data / "claims")
        | await on_paraphrases("generated", generated(seed=2, facts=100))
        | await on_paraphrases("unseen", written("unseen"))
    )


if __name__ == "__main__":
    for name, score in asyncio.run(scores(Path(sys.argv[1]))).items():
        print(f"{name:40}{score:.3f}")
