"""The text taken from web pages, scored as Scrapinghub's article extraction benchmark does.

`pages/` holds gzipped pages and `truth.json`, a list of {file, url, text}.
"""

import gzip
import json
import re
from collections import Counter
from pathlib import Path
from statistics import mean

from ibid.fetching import NotFetched
from ibid_services.retrieval.boilerplate import evidence_in
from ibid_services.retrieval.extraction import from_html


def runs_of_four(text):
    words = re.findall(r"\w+", text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def text_of(html, url):
    try:
        return "\n".join(block.text for block in evidence_in(from_html(html, url)).blocks)
    except NotFetched:
        return ""


async def scores(data: Path) -> dict[str, float]:
    folder, precisions, recalls = data / "pages", [], []
    for page in json.loads((folder / "truth.json").read_text(encoding="utf-8")):
        html = gzip.decompress((folder / page["file"]).read_bytes())
        found, wanted = runs_of_four(text_of(html, page["url"])), runs_of_four(page["text"])
        recalls.append((found & wanted).total() / wanted.total())
        if found:
            precisions.append((found & wanted).total() / found.total())
    precision, recall = mean(precisions), mean(recalls)
    return {
        "article text, precision": precision,
        "article text, recall": recall,
        "article text, F1": 2 * precision * recall / (precision + recall),
    }
