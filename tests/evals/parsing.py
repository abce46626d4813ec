"""How many expected phrases the readers find in a folder of documents.

`documents/` holds the files and `expected.json`: a list of
`{file, phrases: [{text, page?}], absent?: [text], refuse?}`.
"""

import json
import tempfile
import unicodedata
from pathlib import Path
from statistics import mean

from ibid.errors import InvalidInput
from tests.services.file_parse.parsing import parse
from tests.stack import running


def folded(text):
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def holds(blocks, text, page=None):
    return folded(text) in folded(" ".join(b.text for b in blocks if page in (None, b.page)))


async def blocks_of(host, path):
    """None if the file is refused."""
    try:
        return (await parse(host, path.name, path.read_bytes())).blocks
    except InvalidInput:
        return None


async def scores(data: Path) -> dict[str, float]:
    folder, found, judged = data / "documents", [], []
    with tempfile.TemporaryDirectory() as home:
        async with running(Path(home), ["file_parse"]) as host:
            for case in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
                blocks = await blocks_of(host, folder / case["file"])
                found += [holds(blocks or [], p["text"], p.get("page")) for p in case["phrases"]]
                leaks = any(holds(blocks or [], text) for text in case.get("absent", []))
                judged.append((blocks is None) == ("refuse" in case) and not leaks)
    return {
        "phrases read on the right page": mean(map(float, found)),
        "files rightly read or refused, with no deleted text": mean(map(float, judged)),
    }
