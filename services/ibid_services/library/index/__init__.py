"""Finding a workspace's passages by their words and by their meaning."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from ibid_services.library.tables import documents, passages, vectors
from ibid_services.library.workspaces import Shelf

Vector = NDArray[np.float32]


class Index(Protocol):
    """Passages are named by id. `without` lists documents whose passages are not wanted.

    Whatever an index keeps in memory is checked against the workspace's revisions, so any number
    of processes may share the tables.
    """

    def outline(self, db: Connection, shelf: Shelf) -> "Outline": ...

    def frequencies(self, db: Connection, shelf: Shelf, terms: Sequence[str]) -> dict[str, int]:
        """How many of the workspace's passages have each term."""

    def by_words(
        self, db: Connection, shelf: Shelf, terms: Sequence[str], keep: int, without: Sequence[str]
    ) -> list[int]:
        """Passages among which are the `keep` that BM25 likes best."""

    def by_meaning(
        self, db: Connection, shelf: Shelf, query: Vector, keep: int, without: Sequence[str]
    ) -> list[int]: ...

    def similarities(
        self, db: Connection, shelf: Shelf, query: Vector, ids: Collection[int]
    ) -> dict[int, float]:
        """Cosines, for those passages that have a vector."""

    def forget(self, workspace: str) -> None:
        """Drops what is in memory, after something has been erased."""


class Outline(NamedTuple):
    """What a search must know of a workspace before it begins."""

    passages: int
    mean_terms: float
    languages: list[str]
    embeddable: int
    embedded: int


def read_outline(db: Connection, shelf: Shelf) -> Outline:
    by_language = db.execute(
        select(documents.c.language, func.sum(documents.c.passages), func.sum(documents.c.terms))
        .where(documents.c.workspace == shelf.id, documents.c.passages > 0)
        .group_by(documents.c.language)
    ).all()
    size = sum(row[1] for row in by_language)
    count = select(func.count())
    return Outline(
        passages=size,
        mean_terms=sum(row[2] for row in by_language) / max(1, size),
        languages=[row.language for row in by_language],
        embeddable=db.scalar(count.where(passages.c.workspace == shelf.id, passages.c.english))
        or 0,
        embedded=db.scalar(count.where(vectors.c.workspace == shelf.id)) or 0,
    )
