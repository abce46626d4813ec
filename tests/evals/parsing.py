"""How many expected phrases the readers find in a folder of documents.

    python -m tests.evals.parsing FOLDER

FOLDER holds the files and `expected.json`: a list of
`{file, phrases: [{text, page?}], absent?: [text], refuse?}`.
"""

import asyncio
import json
import sys
import tempfile
import unicodedata
from pathlib import Path

from ibid.errors import InvalidInput
from tests.services.file_parse.parsing import parse
from tests.stack import running


def folded(text):
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def holds(blocks, text, page=None):
    return folded(text) in folded(" ".join(b.text for b in blocks if page in (None, b.page)))


async def score(host, folder, case):
    """The number of phrases found, and every fault."""
    try:
        blocks = (await parse(host, case["file"], (folder / case["file"]).read_bytes())).blocks
    except InvalidInput as error:
        return 0, [] if "refuse" in case else [f"refused: {error}"]
    missed = [p["text"] for p in case["phrases"] if not holds(blocks, p["text"], p.get("page"))]
    faults = [f"missed: {text}" for text in missed]
    faults += [f"shown: {text}" for text in case.get("absent", []) if holds(blocks, text)]
    faults += ["not refused"] if "refuse" in case else []
    return len(case["phrases"]) - len(missed), faults


async def main(folder):
    cases, total = json.loads((folder / "expected.json").read_text()), 0
    with tempfile.TemporaryDirectory() as home:
        async with running(Path(home), ["file_parse"]) as host:
            for case in cases:
                found, faults = await score(host, folder, case)
                total += found
                for fault in faults:
                    print(f"{case['file']}: {fault}")
    print(f"{total} of {sum(len(case['phrases']) for case in cases)} phrases")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
