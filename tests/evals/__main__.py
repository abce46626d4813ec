"""Scores quality from 0 to 1, and fails on a fall below the baseline: `make eval DATA=folder`."""

import argparse
import asyncio
import json
import sys
from pathlib import Path

from tests.evals import answers, citations, claims, grading, pages, parsing, ranking
from tests.stack import real_provider

BASELINE = Path(__file__).with_name("baseline.json")
TOLERANCE = 0.02  # int8 arithmetic differs a little between processors

# Each part, and the folder of the data that it reads.
PARTS = {
    "claims": ("claims", lambda data, model: claims.scores(data)),
    "ranking": ("retrieval", lambda data, model: ranking.scores(data)),
    "parsing": ("documents", lambda data, model: parsing.scores(data)),
    "pages": ("pages", lambda data, model: pages.scores(data)),
    "answers": ("qa", answers.scores),
    "citations": ("", lambda data, model: citations.scores()),
}


async def main(options):
    baseline, fallen = json.loads(BASELINE.read_text()), []
    variables = real_provider(options.model) if options.model else {}
    print("| What | Score | Baseline |\n| --- | --- | --- |")
    for part in options.parts:
        for name, score in (await PARTS[part][1](options.data, variables)).items():
            key = f"{part}: {name}"
            # The baseline's answers were made with no model.
            known = None if options.model and part == "answers" else baseline.get(key)
            print(f"| {key} | {score:.3f} | {'' if known is None else known} |", flush=True)
            if known is not None and score < known - TOLERANCE:
                fallen.append(key)
            baseline[key] = round(score, 3)
    if options.grade:
        for name, score in (await grading.scores(options.data, variables)).items():
            print(f"| model-graded by {options.model}: {name} | {score:.1f} | |")
    if options.save:
        BASELINE.write_text(json.dumps(baseline, indent=2) + "\n")
    elif fallen:
        sys.exit(f"Below the baseline: {'; '.join(fallen)}")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="laid out as docs/figures.md describes")
parser.add_argument("--parts", nargs="*", choices=PARTS, default=list(PARTS))
parser.add_argument("--model", metavar="PROVIDER/ID", help="have this model write the answers")
parser.add_argument("--grade", action="store_true", help="and have it grade whole reports")
parser.add_argument("--save", action="store_true", help="make these scores the baseline")
arguments = parser.parse_args()
for needed in (arguments.data / PARTS[part][0] for part in arguments.parts):
    if not needed.is_dir():
        parser.error(f"{needed} is not a folder. Name the data with `make eval DATA=folder`.")
if arguments.grade and not arguments.model:
    parser.error("--grade needs --model")
if arguments.save and arguments.model:
    parser.error("the baseline is made with no model")
asyncio.run(main(arguments))
