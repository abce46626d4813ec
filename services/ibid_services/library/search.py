"""Answering a query from a workspace."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
from sqlalchemy import Connection, select, tuple_

from ibid import local_models
from ibid.cpu import compute
from ibid.errors import InvalidInput, TooLarge
from ibid.ranking import WORDS_ALONE, WORDS_AND_MEANING, rerank, unconfirmed
from ibid.runtime import Runtime
from ibid.text.language import may_be_english
from ibid.v1.evidence_pb2 import Passage, Source
from ibid.v1.library_pb2 import SearchWorkspaceResponse
from ibid_services.library import candidates, workspaces
from ibid_services.library.candidates import Candidate
from ibid_services.library.documents import source_of
from ibid_services.library.embedding import Embedder
from ibid_services.library.index import Index, Outline, Vector
from ibid_services.library.tables import documents, passages
from ibid_services.library.workspaces import Shelf

_RERANKED = 16
_LONGEST_QUERY = 100_000
# Each passage that a document has placed counts against its next: the eleventh must fit twice as
# well as another document's first.
_CROWDING = 0.1


class Searcher:
    def __init__(self, runtime: Runtime, index: Index, embedder: Embedder) -> None:
        self._runtime, self._index, self._embedder = runtime, index, embedder

    async def search(
        self, owner: str, workspace: str, query: str, limit: int
    ) -> SearchWorkspaceResponse:
        _check(query)
        database = self._runtime.database
        shelf, outline = await database.read(self._open, owner, workspace)
        if outline.embedded < outline.embeddable:
            self._embedder.catch_up(shelf)
        vector = await self._meaning(shelf, outline, query)
        found = await database.read(candidates.find, self._index, shelf, query, vector, limit)
        scored = await _rescore(query, found, WORDS_ALONE if vector is None else WORDS_AND_MEANING)
        chosen = sorted(_in_fair_order(scored)[:limit], key=lambda each: -each.score)
        return await database.read(_reply, chosen)

    def _open(self, db: Connection, owner: str, workspace: str) -> tuple[Shelf, Outline]:
        shelf = workspaces.find(db, owner, workspace)
        return shelf, self._index.outline(db, shelf)

    async def _meaning(self, shelf: Shelf, outline: Outline, query: str) -> Vector | None:
        hurried = shelf.attachments and self._runtime.one_shot
        if outline.embedded and not hurried and await compute(may_be_english, query):
            with suppress(local_models.ModelUnavailable):
                return np.asarray((await local_models.embed([query], query=True))[0])
        return None


def sample(db: Connection, owner: str, workspace: str, limit: int) -> SearchWorkspaceResponse:
    """Passages from each document in turn: its opening, then others spread evenly through it."""
    shelf = workspaces.find(db, owner, workspace)
    sizes = db.execute(
        select(documents.c.id, documents.c.passages)
        .where(documents.c.workspace == shelf.id, documents.c.passages > 0)
        .order_by(documents.c.file_name)
        .limit(limit)
    ).all()
    turns = ((document, n, size) for n in range(limit) for document, size in sizes if n < size)
    taken = list(islice(turns, limit))
    shares = Counter(document for document, _, _ in taken)
    places = [(document, n * size // shares[document]) for document, n, size in taken]
    query = select(passages).where(tuple_(passages.c.document, passages.c.position).in_(places))
    rows = {(row.document, row.position): row for row in db.execute(query)}
    return _reply(db, [Candidate(rows[place], 0) for place in places if place in rows])


def _check(query: str) -> None:
    if not query.strip():
        raise InvalidInput("The query is empty.", "Give a question or some keywords.")
    if len(query) > _LONGEST_QUERY:
        cause = f"The query has {len(query):,} characters."
        raise TooLarge(cause, f"Shorten it to {_LONGEST_QUERY:,}.")


async def _rescore(query: str, found: list[Candidate], weight: float) -> list[Candidate]:
    """The cross-encoder reads only the likeliest, so that the cost is the same for any limit."""
    found = _in_fair_order(found)
    first = np.array([each.score for each in found])
    texts = [each.row.text for each in found[:_RERANKED]]
    scores = list(await rerank(query, texts, first[:_RERANKED], weight))
    if len(found) > _RERANKED:  # what it has not read stays below the better half of what it has
        scores += list(np.minimum(unconfirmed(first[_RERANKED:]), np.median(scores)))
    return [Candidate(each.row, float(s)) for each, s in zip(found, scores, strict=True) if s]


def _in_fair_order(found: Sequence[Candidate]) -> list[Candidate]:
    """Best first, but so that one long document does not crowd out the others."""
    placed: Counter[str] = Counter()
    discounted = []
    for each in sorted(found, key=lambda each: -each.score):
        discounted.append((each.score / (1 + _CROWDING * placed[each.row.document]), each))
        placed[each.row.document] += 1
    return [each for _, each in sorted(discounted, key=lambda pair: -pair[0])]


def _reply(db: Connection, chosen: list[Candidate]) -> SearchWorkspaceResponse:
    # Through the passages, so that those of a file replaced meanwhile are left out.
    rows = db.execute(
        select(passages.c.id.label("passage"), documents)
        .join(documents, documents.c.id == passages.c.document)
        .where(passages.c.id.in_([each.row.id for each in chosen]))
    )
    document_of = {row.passage: row for row in rows}
    reply = SearchWorkspaceResponse()
    sources: dict[str, Source] = {}
    for row, score in chosen:
        if document := document_of.get(row.id):
            reply.passages.append(
                Passage(
                    snapshot_id=document.snapshot,
                    text=row.text,
                    start=row.start,
                    end=row.end,
                    page=row.page,
                    score=score,
                    file_name=document.file_name,
                )
            )
            if document.id not in sources:
                sources[document.id] = source_of(document)
                sources[document.id].score = score
    reply.sources.extend(sources.values())
    return reply
