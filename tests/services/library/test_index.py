"""Nearest neighbours in a workspace that shares its tables with much larger ones."""

from uuid import uuid4

import numpy as np
import pytest
from sqlalchemy import select, text

from ibid.local_models import EMBEDDING_WIDTH
from ibid.v1.file_parse_pb2 import Block, ParseResponse
from ibid_services.library import documents, embedding, intake, workspaces
from ibid_services.library.index.cache import RevisionCache
from ibid_services.library.index.memory import MemoryIndex
from ibid_services.library.index.postgres import PostgresIndex
from ibid_services.library.tables import passages

random = np.random.default_rng(0)
# Like real embeddings, these vary in far fewer ways than they have numbers, and lean one way.
COMMON = 4 * random.standard_normal(EMBEDDING_WIDTH)
DIRECTIONS = random.standard_normal((12, EMBEDDING_WIDTH))


def unit_vectors(count):
    made = random.standard_normal((count, len(DIRECTIONS))) @ DIRECTIONS + COMMON
    return (made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32)


def fill(db, size):
    owner = uuid4().hex
    workspace = workspaces.create(db, owner, "filled").id
    shelf = workspaces.find(db, owner, workspace)
    blocks = [Block(text="Word.", page=n + 1) for n in range(size)]
    reading = intake.prepare("a.txt", [ParseResponse(blocks=blocks)])
    documents.save(db, shelf, documents.File("a.txt", "digest", 0), reading)
    ids, vectors = (
        list(db.scalars(select(passages.c.id).filter_by(workspace=workspace))),
        unit_vectors(size),
    )
    embedding.save(db, shelf, ids, list(vectors))
    db.execute(text("ANALYZE"))
    return workspaces.find(db, owner, workspace), np.array(ids), vectors


@pytest.fixture(scope="module")
async def filled(database):
    return {size: await database.write(fill, size) for size in (30, 150, 2000)}


@pytest.mark.parametrize(("size", "least"), [(30, 1), (150, 0.95), (2000, 0.95)])
async def test_recall_holds_for_any_share_of_the_vectors(database, filled, size, least):
    index = MemoryIndex() if database.is_sqlite else PostgresIndex(exact_up_to=100)
    shelf, ids, vectors = filled[size]
    recalls = []
    for query in unit_vectors(20):
        found = await database.read(index.by_meaning, shelf, query, 10, [])
        recalls.append(np.isin(ids[np.argsort(vectors @ query)[-10:]], found).mean())
    assert np.mean(recalls) >= least


@pytest.mark.parametrize("installation", ["postgresql"], indirect=True, scope="session")
async def test_only_a_large_workspace_is_searched_through_hnsw(database, filled):
    index = PostgresIndex(exact_up_to=100)
    walks = text("SELECT pg_stat_get_xact_numscans('library_vectors_vector_idx'::regclass)")

    def walked(db, shelf):
        before = db.scalar(walks)
        index.by_meaning(db, shelf, unit_vectors(1)[0], 10, [])
        return db.scalar(walks) > before

    assert [await database.read(walked, filled[size][0]) for size in (30, 150)] == [False, True]


def test_the_cache_drops_what_is_stale_or_least_recently_used():
    cache = RevisionCache(capacity=6)
    for workspace in ("a", "b", "a", "c"):
        cache.get(workspace, 1, lambda: "old")
    assert cache.get("a", 1, lambda: "new") == "old"
    assert cache.get("a", 2, lambda: "new") == "new"
    assert cache.get("b", 1, lambda: "new") == "new"
