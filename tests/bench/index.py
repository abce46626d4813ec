"""Time and memory of search in one large workspace.

    python -m tests.bench.index [--passages 100000] [--postgres]

The passages are synthetic: 120 words each, drawn by Zipf's law, with clustered random vectors in
place of embeddings. Queries are embedded and reranked by the real models.
"""

import argparse
import asyncio
import itertools
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from sqlalchemy import select, text

from ibid.local_models import EMBEDDING_WIDTH
from ibid.v1.file_parse_pb2 import Block, ParseResponse
from ibid_services.host import open_database
from ibid_services.library import candidates, documents, embedding, intake, workspaces
from ibid_services.library.index.memory import MemoryIndex
from ibid_services.library.index.postgres import PostgresIndex
from ibid_services.library.tables import passages
from tests.bench.processes import megabytes
from tests.postgres import running_postgres
from tests.services.library.user import SERVICES, User
from tests.stack import running, settings_for

OWNER = "reader"
PER_DOCUMENT = 100
PASSAGES = 100_000
QUERIES = 60

random = np.random.default_rng(0)
# Each is one or two tokens to the models, as real words are.
ROOTS = """air arm bag bank bar bed bell bird boat book box car cat city coat corn cup day dog door
    egg eye farm fire fish flag foot game gate glass gold hand hat hill horse house ice iron king
    lake land leaf light line map milk moon night oil park rain ring river road rock roof room salt
    sand sea ship shop sky snow song star stone sun table town tree wall water wind wood""".split()  # noqa: SIM905
WORDS = np.array(ROOTS + [a + b for a, b in itertools.product(ROOTS, repeat=2)])
WORDS = np.concatenate([WORDS, [f"{root}{n}" for n in range(700) for root in ROOTS]])
# The commonest word is in about a third of the passages.
ZIPF = np.cumsum(1 / (np.arange(len(WORDS)) + 30))
TOPICS = random.standard_normal((500, EMBEDDING_WIDTH))


def phrase(content_words):
    drawn = WORDS[np.searchsorted(ZIPF, random.random(content_words) * ZIPF[-1])]
    return " ".join(f"the {word}" for word in drawn)


def unit_vectors(count):
    made = TOPICS[random.integers(len(TOPICS), size=count)]
    made = made + random.standard_normal(made.shape)
    return list((made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32))


def add_document(db, shelf, name):
    blocks = [Block(text=phrase(60) + ".") for _ in range(PER_DOCUMENT)]
    reading = intake.prepare(name, [ParseResponse(blocks=blocks)])
    document = documents.save(db, shelf, documents.File(name, name, 0), reading)
    ids = list(db.scalars(select(passages.c.id).filter_by(document=document.id)))
    embedding.save(db, shelf, ids, unit_vectors(len(ids)))


async def measure(what, call):
    wall, cpu = [], []
    for _ in range(QUERIES + 1):
        query, started = f"What is {phrase(6)}?", (time.perf_counter(), time.process_time())
        await call(query)
        wall.append(1000 * (time.perf_counter() - started[0]))
        cpu.append(1000 * (time.process_time() - started[1]))
    waited, worked = (np.percentile(times[1:], 95) for times in (wall, cpu))
    return what, f"p95 {waited:.0f} ms ({worked:.0f} ms of CPU); the first took {wall[0]:,.0f} ms"


async def benchmark(home, variables, size):
    database = await open_database(settings_for(home, **variables), "library")
    workspace = await database.write(workspaces.create, OWNER, "large")
    shelf = await database.read(workspaces.find, OWNER, workspace.id)
    for n in range(size // PER_DOCUMENT):
        await database.write(add_document, shelf, f"{n}.txt")
    await database.write(lambda db: database.is_sqlite or db.execute(text("ANALYZE")))

    index = MemoryIndex() if database.is_sqlite else PostgresIndex()
    first_stage = await measure(
        f"Candidates among {size:,} passages",
        lambda query: database.read(candidates.find, index, shelf, query, unit_vectors(1)[0], 10),
    )
    index.forget(shelf.id)
    database.close()
    async with running(home, SERVICES, **variables) as host:
        search = await measure(
            f"A reranked search of {size:,} passages",
            lambda query: User(host, OWNER).search(shelf.id, query),
        )
    return [
        first_stage,
        search,
        (f"Peak memory at {size:,} passages", f"{megabytes('self', peak=True):,.0f} MB"),
    ]


def run(size, postgres):
    with ExitStack() as stack:
        variables = {}
        if postgres:
            variables["IBID_DATABASE_URL"] = stack.enter_context(running_postgres()).new_database()
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        return asyncio.run(benchmark(home, variables, size))


async def rows() -> list[tuple[str, str]]:
    """In a process of its own, so that the memory is the index's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return await asyncio.wrap_future(process.submit(run, PASSAGES, False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=PASSAGES)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    for row in run(options.passages, options.postgres):
        print(*row, sep=": ")
