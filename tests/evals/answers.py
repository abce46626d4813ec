"""Whether a run over a workspace finds the answer, and cites the paragraphs that hold it."""

import math
import tempfile
from pathlib import Path
from statistics import fmean

from ibid.text.words import folded
from ibid.v1.report_pb2 import Claim
from ibid.v1.run_pb2 import Run
from tests.evals.ranking import read_lines, read_set
from tests.research import researching
from tests.stack import as_user

SETS = ("xquad_en", "hotpotqa", "musique")
MOST_QUESTIONS = 100
OPENING_SENTENCES = 3


def holds(text, answers):
    return any(f" {folded(answer)} " in f" {folded(text)} " for answer in answers)


def judged(run, question):
    """Is the answer in the opening, and anywhere? Does the first citation name a gold paragraph?"""
    report, gold = run.report, {f"{name}.txt" for name in question["gold"]}
    said = [claim for claim in report.claims if claim.verdict == Claim.SUPPORTED]
    cited = [report.sources[c.source - 1].file_name for claim in said for c in claim.citations]
    opening = " ".join(claim.text for claim in report.claims[:OPENING_SENTENCES])
    return {
        "answer in the first three sentences": holds(opening, question["answers"]),
        "answer anywhere": holds(" ".join(c.text for c in report.claims), question["answers"]),
        "first citation is a gold paragraph": bool(cited) and cited[0] in gold,
    }


async def scores(data: Path, variables: dict[str, str]) -> dict[str, float]:
    found = {}
    with tempfile.TemporaryDirectory() as home, as_user():
        async with researching(Path(home), **variables) as ibid:
            for name in SETS:
                folder = data / "qa" / name
                workspace = await ibid.upload(read_set(folder)[0], name)
                questions = read_lines(folder / "questions.jsonl")
                asked = {"depth": Run.QUICK, "no_web": True, "workspace": workspace}
                marks = [
                    judged(await ibid.research(question["question"], **asked), question)
                    for question in questions[:: math.ceil(len(questions) / MOST_QUESTIONS)]
                ]
                found |= {f"{name}: {key}": fmean(m[key] for m in marks) for key in marks[0]}
    return found
