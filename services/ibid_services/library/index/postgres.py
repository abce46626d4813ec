"""The index in PostgreSQL: a tsvector for words, and pgvector for meaning."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Any

from pgvector.sqlalchemy import VECTOR
from sqlalchemy import ColumnElement, Connection, Double, case, cast, column, select, text
from sqlalchemy.dialects.postgresql import TSQUERY

from ibid.ranking import rarity
from ibid_services.library.index import Outline, Vector, read_outline
from ibid_services.library.index.cache import RevisionCache
from ibid_services.library.tables import passages, vectors
from ibid_services.library.workspaces import Shelf

# HNSW walks everybody's vectors and filters afterwards, so it overlooks a workspace that has only a
# small share of them. Up to this many are compared one by one.
EXACT_UP_TO = 10_000
# Only the rarest terms nominate passages, up to this many. The others still count for their order.
_MOST_NOMINEES = 4000
# SQL orders by which terms a passage has, and not how often, so it must hand BM25 some to spare.
_SPARE = 4
_CACHED, _COUNTS_PER_WORKSPACE = 500_000, 20_000

# With sorting off, the planner takes HNSW even if its statistics predate the workspace.
_WIDE_WALK = text(
    "SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true),"
    " set_config('hnsw.ef_search', '200', true), set_config('enable_sort', 'off', true)"
)
_COUNT_EACH = text(
    "SELECT (SELECT count(*) FROM library_passages WHERE lexemes @@ CAST(query AS tsquery))"
    " FROM unnest(CAST(:queries AS text[])) WITH ORDINALITY AS asked(query, n) ORDER BY n"
)


class PostgresIndex:
    def __init__(self, exact_up_to: int = EXACT_UP_TO) -> None:
        self._exact_up_to = exact_up_to
        self._outlines: RevisionCache[Outline] = RevisionCache(_CACHED)
        self._frequencies: RevisionCache[dict[str, int]] = RevisionCache(_CACHED)

    def outline(self, db: Connection, shelf: Shelf) -> Outline:
        return self._outlines.get(shelf.id, shelf.vector_revision, lambda: read_outline(db, shelf))

    def frequencies(self, db: Connection, shelf: Shelf, terms: Sequence[str]) -> dict[str, int]:
        known = self._frequencies.get(shelf.id, shelf.text_revision, dict)
        found = {term: count for term in terms if (count := known.get(term)) is not None}
        if new := [term for term in terms if term not in found]:
            counts = db.scalars(_COUNT_EACH, {"queries": [_any_in(shelf, [term]) for term in new]})
            found.update(zip(new, counts.all(), strict=True))
            if len(known) < _COUNTS_PER_WORKSPACE:
                known.update(found)
        return {term: found[term] for term in terms}

    def by_words(
        self, db: Connection, shelf: Shelf, terms: Sequence[str], keep: int, without: Sequence[str]
    ) -> list[int]:
        counts, size = self.frequencies(db, shelf, terms), self.outline(db, shelf).passages
        present = sorted((term for term in counts if counts[term]), key=counts.__getitem__)
        if not present:
            return []
        totals = accumulate(counts[term] for term in present)
        rarest = present[: max(1, sum(total <= _MOST_NOMINEES for total in totals))]
        weights = [case((_has(_quoted(t)), rarity(counts[t], size)), else_=0.0) for t in present]
        query = (
            select(passages.c.id)
            .where(_has(_any_in(shelf, rarest)), passages.c.document.not_in(without))
            .order_by(sum(weights[1:], weights[0]).desc(), passages.c.end - passages.c.start)
        )
        return list(db.scalars(query.limit(keep * _SPARE)))

    def by_meaning(
        self, db: Connection, shelf: Shelf, query: Vector, keep: int, without: Sequence[str]
    ) -> list[int]:
        wanted = select(vectors.c.passage).filter_by(workspace=shelf.id).limit(keep)
        wanted = wanted.where(vectors.c.document.not_in(without))
        if self.outline(db, shelf).embedded > self._exact_up_to:
            db.execute(_WIDE_WALK)
            found = list(db.scalars(wanted.order_by(_distance(query))))
            db.execute(text("SET LOCAL enable_sort = DEFAULT"))
            if len(found) == keep:  # else the walk gave up among other workspaces' vectors
                return found
        # Adding 0 keeps the planner from using HNSW.
        return list(db.scalars(wanted.order_by(_distance(query) + 0)))

    def similarities(
        self, db: Connection, shelf: Shelf, query: Vector, ids: Collection[int]
    ) -> dict[int, float]:
        distances = select(vectors.c.passage, _distance(query)).where(vectors.c.passage.in_(ids))
        return {passage: -distance for passage, distance in db.execute(distances)}

    def forget(self, workspace: str) -> None:
        self._outlines.forget(workspace)
        self._frequencies.forget(workspace)


def _distance(query: Vector) -> ColumnElement[Any]:
    """The inner product, negated."""
    return vectors.c.vector.op("<#>", return_type=Double)(cast(query, VECTOR))


def _has(query: str) -> ColumnElement[bool]:
    return column("lexemes").bool_op("@@")(cast(query, TSQUERY))


def _any_in(shelf: Shelf, terms: Sequence[str]) -> str:
    return f"{_quoted('#' + shelf.id)} & ({' | '.join(map(_quoted, terms))})"


def _quoted(lexeme: str) -> str:
    return "'" + lexeme.replace("\\", "\\\\").replace("'", "''") + "'"
