"""nDCG@10 of workspace search, beside that of plain BM25.

A set's folder has `corpus.jsonl` ({id, title, text}) and either `queries.jsonl` ({text, relevant})
or `questions.jsonl` ({question, gold}).
"""

import json
import math
import tempfile
from pathlib import Path
from statistics import mean

from ibid.ranking import Bm25, best_first
from ibid.text.language import detect
from ibid.text.terms import terms
from tests.services.library.user import SERVICES, User
from tests.stack import running

ENGLISH = ["retrieval/cranfield", "qa/hotpotqa", "qa/musique"]
OTHER_LANGUAGES = ["qa/xquad_de", "qa/xquad_ru", "qa/xquad_zh"]
MOST_QUERIES = 300
GAINS = [1 / math.log2(place + 2) for place in range(10)]


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def read_set(folder):
    """Texts by file name, and pairs of a query and the files that are relevant to it."""
    corpus = read_lines(folder / "corpus.jsonl")
    if (folder / "queries.jsonl").exists():
        asked = [(row["text"], row["relevant"]) for row in read_lines(folder / "queries.jsonl")]
    else:
        asked = [(row["question"], row["gold"]) for row in read_lines(folder / "questions.jsonl")]
    files = {f"{row['id']}.txt": f"{row['title']}\n{row['text']}" for row in corpus}
    return files, [(query, {f"{id}.txt" for id in ids}) for query, ids in asked]


def ndcg(names, relevant):
    ranked = zip(GAINS, dict.fromkeys(names), strict=False)
    return sum(gain for gain, name in ranked if name in relevant) / sum(GAINS[: len(relevant)])


async def evaluate(user, folder):
    files, queries = read_set(folder)
    names, texts = list(files), list(files.values())
    workspace, language = await user.workspace(files), detect(" ".join(texts))
    bm25 = Bm25(terms(text, language) for text in texts)
    ours, plain = [], []
    for query, relevant in queries[:: math.ceil(len(queries) / MOST_QUERIES)]:
        found = await user.search(workspace, query, 20)
        ours.append(ndcg([passage.file_name for passage in found], relevant))
        by_words = best_first(bm25.scores(terms(query, language)), 10)
        plain.append(ndcg([names[n] for n in by_words], relevant))
    return mean(ours), mean(plain)


async def scores(data: Path) -> dict[str, float]:
    found = {}
    with tempfile.TemporaryDirectory() as home:
        async with running(Path(home), SERVICES) as host:
            for name in (*ENGLISH, *OTHER_LANGUAGES):
                found[name] = await evaluate(User(host, "reader"), data / name)
    table = {"nDCG@10, mean of the English sets": mean(found[name][0] for name in ENGLISH)}
    for name, (ours, plain) in found.items():
        table[f"nDCG@10, {Path(name).name}"] = ours
        table[f"nDCG@10, {Path(name).name}, BM25 alone"] = plain
    return table
