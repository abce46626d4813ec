"""nDCG@10 of workspace search, beside plain BM25 and the ranking that fresh pages get.

    python -m tests.evals.ranking FOLDER... [--home PATH] [--postgres]

A folder has `corpus.jsonl` ({id, title, text}) and either `queries.jsonl` ({text, relevant}) or
`questions.jsonl` ({question, gold}). With `--home`, a second run need not embed again.
"""

import argparse
import asyncio
import json
import math
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import mean

from ibid.errors import AlreadyExists
from ibid.ranking import Bm25, best_first, rank
from ibid.text.language import detect
from ibid.text.terms import terms
from tests.postgres import running_postgres
from tests.services.library.user import SERVICES, User
from tests.stack import running

GAINS = [1 / math.log2(place + 2) for place in range(10)]


def read_lines(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line]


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


async def evaluate(user, folder, most):
    files, queries = read_set(folder)
    names, texts = list(files), list(files.values())
    with suppress(AlreadyExists):
        await user.CreateWorkspace(name=folder.name)
    [workspace] = (await user.ListWorkspaces(name=folder.name)).workspaces
    await user.add(workspace.id, files)
    language = detect(" ".join(texts))
    bm25 = Bm25(terms(text, language) for text in texts)
    scores = []
    for query, relevant in queries[:: math.ceil(len(queries) / most)]:
        rankings = (
            [names[n] for n in best_first(bm25.scores(terms(query, language)), 10)],
            [names[n] for n, _ in await rank(query, texts, 20)],
            [passage.file_name for passage in await user.search(workspace.id, query, 20)],
        )
        scores.append([ndcg(ranking, relevant) for ranking in rankings])
    return len(scores), [mean(column) for column in zip(*scores, strict=True)]


async def main(options):
    with ExitStack() as stack:
        home = options.home or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        variables = {}
        if options.postgres:
            variables["IBID_DATABASE_URL"] = stack.enter_context(running_postgres()).new_database()
        async with running(home, SERVICES, **variables) as host:
            print(f"{'':12} queries   BM25  pages  workspace")
            for folder in options.folders:
                count, scores = await evaluate(User(host, "reader"), folder, options.most)
                print(f"{folder.name:12} {count:7}", *(f"{s:6.3f}" for s in scores), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--most", type=int, default=1000, help="queries per folder")
    asyncio.run(main(parser.parse_args()))
