"""Fits the checker's scores to people's labels, and reports how it does on claims held out.

    python scripts/calibrate_checker.py FOLDER [--write]

FOLDER holds one JSON Lines file for each data set, with rows of `claim`, `evidence`, `supported`
and `group`. Rows of one group come from one question or article, and are held out together.
"""

import argparse
import asyncio
import json
import time
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ibid.v1.evidence_pb2 import Passage
from ibid.v1.report_pb2 import Claim
from ibid_services.fact_check.cascade import Examination, decide, examine, quoted
from ibid_services.fact_check.evidence import Excerpt
from ibid_services.fact_check.flaws.edits import Comparison
from ibid_services.fact_check.pacing import few_at_a_time
from ibid_services.fact_check.scoring import CALIBRATION, Calibration, Entailment, features
from ibid_services.fact_check.statement import Statement
from ibid_services.fact_check.verbatim import quotation

COLUMNS = ("AUROC", "balanced", "good passed", "bad passed", "good rejected", "bad rejected")
FOLDS = 5
FEWEST_ROWS_REPORTED = 100
ROWS_OF_A_FULL_VOTE = 300
BAD_CLAIMS_PASSED = 0.082  # the threshold is set to let no more than this share through
FEATURE_PENALTY, VECTOR_PENALTY = 3, 1500


@dataclass(frozen=True)
class Case:
    dataset: str
    fold: int
    supported: bool
    found: Examination | None
    settled: Claim | None  # by quotation

    @property
    def reading(self) -> tuple[Comparison, Entailment] | None:
        """What a score is worked out from, if the entailment model read this claim."""
        found = self.found
        return (found.comparison, found.model) if found and found.model else None

    def verdict(self, fitted: Calibration) -> Claim:
        if self.settled or not self.found:
            return self.settled or Claim(verdict=Claim.UNCERTAIN)
        return decide(self.found, fitted)


async def read_case(dataset: str, line: str) -> Case:
    row = json.loads(line)
    claim, excerpts = Statement(row["claim"]), [Excerpt(Passage(text=row["evidence"]))]
    citation = quotation(claim, excerpts)
    found = None if citation else await examine(claim, excerpts)
    fold = zlib.crc32(row["group"].encode()) % FOLDS
    return Case(dataset, fold, row["supported"], found, quoted(citation) if citation else None)


def rows_in(folder: Path) -> list[tuple[str, str]]:
    """Each line, with the name of its data set."""
    files = sorted(folder.glob("*.jsonl"))
    return [(f.stem, line) for f in files for line in f.read_text("utf-8").split("\n") if line]


async def read_cases(folder: Path) -> list[Case]:
    return await few_at_a_time(read_case(*row) for row in rows_in(folder))


def case_weights(cases: Sequence[Case]) -> NDArray[np.float64]:
    """Good and bad claims count equally within a data set, as do data sets that are not small."""
    sets = Counter(case.dataset for case in cases)
    classes = Counter((case.dataset, case.supported) for case in cases)
    weights = np.array(
        [
            min(1, sets[c.dataset] / ROWS_OF_A_FULL_VOTE) / classes[c.dataset, c.supported]
            for c in cases
        ]
    )
    return np.asarray(weights / weights.mean())


def fit(cases: Sequence[Case]) -> Calibration:
    """Logistic regression with a ridge penalty, by Newton's method. The threshold is left at 0."""
    cases = [case for case in cases if case.reading]
    readings = [reading for case in cases if (reading := case.reading)]
    named = [features(*reading) for reading in readings]
    raw = np.hstack([[list(row.values()) for row in named], [m.vector for _, m in readings]])
    mean, spread = raw.mean(axis=0), raw.std(axis=0)
    mean[0], spread[0] = 0, 1  # the bias
    x, y = (raw - mean) / spread, np.array([case.supported for case in cases])
    weight, count = case_weights(cases), len(named[0])
    penalty = np.where(np.arange(x.shape[1]) < count, FEATURE_PENALTY, VECTOR_PENALTY)
    beta = np.zeros(x.shape[1])
    for _ in range(8):
        p = 1 / (1 + np.exp(-x @ beta))
        curvature = (x.T * weight * p * (1 - p)) @ x + np.diag(penalty)
        beta += np.linalg.solve(curvature, x.T @ (weight * (y - p)) - penalty * beta)
    beta /= spread
    beta[0] -= beta @ mean
    rounded = beta.round(5).tolist()
    return Calibration(0, dict(zip(named[0], rounded, strict=False)), rounded[count:])


def held_out(cases: Sequence[Case], part: Callable[[Case], object]) -> list[Calibration]:
    """For each case, a fit that saw nothing of its part."""
    fits = {p: fit([case for case in cases if part(case) != p]) for p in set(map(part, cases))}
    return [fits[part(case)] for case in cases]


def judged(cases: Sequence[Case], fits: Sequence[Calibration], threshold: float) -> list[Claim]:
    return [c.verdict(f._replace(threshold=threshold)) for c, f in zip(cases, fits, strict=True)]


def measures(cases: Sequence[Case], verdicts: Sequence[Claim]) -> dict[str, list[float]]:
    sets = np.array([case.dataset for case in cases])
    good = np.array([case.supported for case in cases])
    score = np.array([claim.score for claim in verdicts])
    verdict = np.array([claim.verdict for claim in verdicts])
    table = {}
    for name, size in Counter(sets.tolist()).items():
        if size >= FEWEST_ROWS_REPORTED:
            sides = [(sets == name) & good, (sets == name) & ~good]
            high, low = (score[side] for side in sides)
            table[name] = [
                (1 + np.sign(high[:, None] - low).mean()) / 2,
                ((high >= 0.5).mean() + (low < 0.5).mean()) / 2,
                *(
                    (verdict[s] == v).mean()
                    for v in (Claim.SUPPORTED, Claim.REJECTED)
                    for s in sides
                ),
            ]
    return table | {"mean": np.mean(list(table.values()), axis=0).tolist()}


def lowest_threshold(cases: Sequence[Case], fits: Sequence[Calibration]) -> float:
    low, high = 0.5, 1.0
    while high - low > 0.002:
        middle = (low + high) / 2
        bad_passed = measures(cases, judged(cases, fits, middle))["mean"][3]
        low, high = (low, middle) if bad_passed <= BAD_CLAIMS_PASSED else (middle, high)
    return round(high, 3)


def show(title: str, table: dict[str, list[float]]) -> None:
    print(f"\n{title}\n{'':12}" + "".join(f"{column:>15}" for column in COLUMNS))
    for name, row in table.items():
        print(f"{name:12}" + "".join(f"{value:15.3f}" for value in row))


def show_reliability(cases: Sequence[Case], verdicts: Sequence[Claim]) -> None:
    score, weight = np.array([claim.score for claim in verdicts]), case_weights(cases)
    good = np.array([case.supported for case in cases])
    print("\nMean score, and the share really supported:")
    for band in range(5):
        inside = weight * (np.minimum(score * 5 // 1, 4) == band)
        print(f"  {np.average(score, weights=inside):.2f}  {np.average(good, weights=inside):.2f}")


async def main(folder: Path, write: bool) -> None:
    started = time.process_time()
    cases = await read_cases(folder)
    each = 1000 * (time.process_time() - started) / len(cases)
    print(f"{len(cases)} claims, {each:.0f} ms of CPU each")
    fits = held_out(cases, lambda case: case.fold)
    threshold = lowest_threshold(cases, fits)
    verdicts = judged(cases, fits, threshold)
    show(f"Groups held out, at a threshold of {threshold}", measures(cases, verdicts))
    show_reliability(cases, verdicts)
    strangers = held_out(cases, lambda case: case.dataset)
    show("Whole data sets held out", measures(cases, judged(cases, strangers, threshold)))
    if write:
        CALIBRATION.write_text(
            json.dumps(fit(cases)._replace(threshold=threshold)._asdict()) + "\n"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the checker's calibration")
    asyncio.run(main(**vars(parser.parse_args())))
