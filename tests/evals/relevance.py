"""Scores the floor of relevance: is the answer kept, and is an unrelated question given nothing?

    python -m tests.evals.relevance FOLDER LANGUAGE

FOLDER holds XQuAD as `corpus.jsonl` ({id, title, text}) and `questions.jsonl` ({question, gold}).
The first eight articles become a workspace. Questions on the others are the unrelated ones.
"""

import asyncio
import json
import random
import sys
import tempfile
from pathlib import Path

from ibid.v1.evidence_pb2 import Scope
from ibid.v1.library_pb2 import AddDocumentsRequest, CreateWorkspaceRequest
from ibid.v1.retrieval_pb2 import GatherRequest
from tests.stack import as_user, running

ARTICLES = 8
QUESTIONS = 40


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


async def add(library, paragraphs):
    made = await library.CreateWorkspace(CreateWorkspaceRequest(name="articles"))

    async def files():
        for row in paragraphs:
            yield AddDocumentsRequest(id=made.id, file_name=row["id"], data=row["text"].encode())

    async for _ in library.AddDocuments(files()):
        pass
    return made.id


async def main(folder, language):
    corpus, questions = rows(folder / "corpus.jsonl"), rows(folder / "questions.jsonl")
    titles = list(dict.fromkeys(row["title"] for row in corpus))[:ARTICLES]
    held = {row["id"]: row for row in corpus if row["title"] in titles}
    random.Random(0).shuffle(questions)
    answerable = [q for q in questions if q["gold"][0] in held][:QUESTIONS]
    unrelated = [q for q in questions if q["gold"][0] not in held][:QUESTIONS]
    with tempfile.TemporaryDirectory() as home, as_user():
        async with running(Path(home), ["retrieval", "library", "file_parse"]) as host:
            workspace = await add(host.peers.library, held.values())
            scope = Scope(run_id="run", workspaces=[workspace], language=language)

            async def files_for(row):
                request = GatherRequest(scope=scope, question=row["question"], words=600)
                return [p.file_name for p in (await host.peers.retrieval.Gather(request)).passages]

            kept = sum([q["gold"][0] in await files_for(q) for q in answerable])
            refused = sum([not await files_for(q) for q in unrelated])
    print(
        f"{language}: answer kept {kept}/{len(answerable)}, nothing for {refused}/{len(unrelated)}"
    )


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2]))
