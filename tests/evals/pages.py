"""Scores the text taken from web pages, as Scrapinghub's article extraction benchmark does.

    python -m tests.evals.pages FOLDER

FOLDER holds gzipped pages and `truth.json`, a list of {file, url, text}.
"""

import gzip
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from ibid.fetching import NotFetched
from ibid_services.retrieval.boilerplate import evidence_in
from ibid_services.retrieval.extraction import from_html, load_extractor


def runs_of_four(text):
    words = re.findall(r"\w+", text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def main(folder):
    load_extractor()
    precisions, recalls, seconds, dated = [], [], [], 0
    for page in json.loads((folder / "truth.json").read_text(encoding="utf-8")):
        html = gzip.decompress((folder / page["file"]).read_bytes())
        started = time.process_time()
        try:
            article = evidence_in(from_html(html, page["url"]))
        except NotFetched as refusal:
            print(f"{page['file']}: {refusal}")
            recalls.append(0)
            continue
        seconds.append(time.process_time() - started)
        dated += bool(article.published)
        found = runs_of_four("\n".join(block.text for block in article.blocks))
        wanted = runs_of_four(page["text"])
        precisions.append((found & wanted).total() / max(1, found.total()))
        recalls.append((found & wanted).total() / wanted.total())
    precision, recall = mean(precisions), mean(recalls)
    print(
        f"{len(recalls)} pages: F1 {2 * precision * recall / (precision + recall):.3f}, "
        f"precision {precision:.3f}, recall {recall:.3f}, {dated} dated, "
        f"{1000 * mean(seconds):.0f} ms of CPU each"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
