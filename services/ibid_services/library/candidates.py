"""The first stage of a search: passages that share words or meaning with the query."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, select

from ibid.ranking import Bm25, Collection
from ibid.text.terms import terms
from ibid_services.library import workspaces
from ibid_services.library.index import Index, Vector
from ibid_services.library.tables import passages
from ibid_services.library.workspaces import Shelf

_FEWEST_EACH_WAY = 30
_MOST_TERMS = 64
# How many documents may in turn be set aside, for having taken most of the places.
_MOST_SET_ASIDE = 2

# The embedder's cosines crowd between these two: unrelated texts, and texts that say the same.
_UNRELATED, _SAME = 0.76, 0.92
_MEANING_SHARE = 0.7


class Candidate(NamedTuple):
    row: Any  # of `passages`
    score: float  # from 0 to 1


def find(
    db: Connection, index: Index, shelf: Shelf, query: str, vector: Vector | None, wanted: int
) -> list[Candidate]:
    """At least `wanted` if as many match at all, in no order."""
    shelf = workspaces.find(db, shelf.owner, shelf.id)  # as this transaction sees it
    outline = index.outline(db, shelf)
    asked = _terms(query, outline.languages)
    every_term = list(dict.fromkeys(term for each in asked for term in each))
    rows = _nominate(db, index, shelf, every_term, vector, max(wanted, _FEWEST_EACH_WAY))
    if vector is None and len(rows) < _FEWEST_EACH_WAY:
        rows += _openings(db, shelf, rows)
    if not rows:
        return []
    frequencies = index.frequencies(db, shelf, every_term)
    collection = Collection(outline.passages, outline.mean_terms or 1, frequencies)
    bm25 = Bm25((row.terms.split() for row in rows), within=collection)
    matches = np.max([bm25.matches(each) for each in asked], axis=0)
    ids = [row.id for row in rows]
    cosines = {} if vector is None else index.similarities(db, shelf, vector, ids)
    return [
        Candidate(row, _blend(match, cosines.get(row.id)))
        for row, match in zip(rows, matches.tolist(), strict=True)
    ]


def _terms(query: str, languages: list[str]) -> list[list[str]]:
    """The query as the documents of each language would have it."""
    return [
        list(dict.fromkeys(terms(query, language)))[:_MOST_TERMS] for language in languages or [""]
    ]


def _nominate(
    db: Connection, index: Index, shelf: Shelf, asked: list[str], vector: Vector | None, keep: int
) -> list[Any]:
    found: dict[int, Any] = {}
    without: list[str] = []
    while True:
        ids = index.by_words(db, shelf, asked, keep, without)
        if vector is not None:
            ids += index.by_meaning(db, shelf, vector, keep, without)
        rows = db.execute(select(passages).where(passages.c.id.in_(ids))).all()
        found |= {row.id: row for row in rows}
        crowding = _crowding([row.document for row in rows], keep)
        if not crowding or len(without) == _MOST_SET_ASIDE:
            return [found[passage] for passage in sorted(found)]
        without += crowding


def _openings(db: Connection, shelf: Shelf, found: list[Any]) -> Sequence[Any]:
    """Without vectors, only the cross-encoder can spot a paraphrase, so it gets more to read."""
    others = passages.c.id.not_in([row.id for row in found])
    query = select(passages).filter_by(workspace=shelf.id, english=True).where(others)
    return db.execute(query.order_by(passages.c.id).limit(_FEWEST_EACH_WAY - len(found))).all()


def _crowding(documents: list[str], keep: int) -> list[str]:
    """The document, if any, that has half of a full list."""
    counts = Counter(documents).most_common(1)
    return [document for document, count in counts if count >= max(keep, len(documents)) / 2]


def _blend(match: float, cosine: float | None) -> float:
    if cosine is None:
        return match
    meaning = min(1, max(0, (cosine - _UNRELATED) / (_SAME - _UNRELATED)))
    return _MEANING_SHARE * meaning + (1 - _MEANING_SHARE) * match
