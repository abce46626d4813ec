"""The index beside SQLite: arrays in memory, built from a workspace's rows when it is searched.

SQLite's own FTS5 would weigh a word by how rare it is in everybody's documents, and keeps a deleted
document's words until it next merges its segments.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Column, Connection, select

from ibid.local_models import EMBEDDING_WIDTH
from ibid.ranking import Bm25, best_first
from ibid_services.library.index import Outline, Vector, read_outline
from ibid_services.library.index.cache import RevisionCache
from ibid_services.library.tables import passages, vectors
from ibid_services.library.workspaces import Shelf

_PASSAGES_IN_MEMORY = 300_000  # about 600 MB


class _Rows:
    """Which passage, of which document, each place in an array stands for."""

    def __init__(self, size: int) -> None:
        self.ids, self._documents = np.empty(size, np.int64), np.empty(size, np.int64)

    def __len__(self) -> int:
        return len(self.ids)

    def best(self, scores: NDArray[np.floating], keep: int, without: Sequence[str]) -> list[int]:
        for document in without:
            scores[self._documents == hash(document)] = 0
        return [int(self.ids[place]) for place in best_first(scores, keep) if scores[place] > 0]

    def _read(self, db: Connection, shelf: Shelf, key: Column[int], value: str) -> Iterator[Any]:
        columns = key.table.c
        query = select(key, columns.document, columns[value]).filter_by(workspace=shelf.id)
        for place, (passage, document, found) in enumerate(db.execute(query.order_by(key))):
            self.ids[place], self._documents[place] = passage, hash(document)
            yield found


class _Words(_Rows):
    def __init__(self, db: Connection, shelf: Shelf, size: int) -> None:
        super().__init__(size)
        self.bm25 = Bm25(map(str.split, self._read(db, shelf, passages.c.id, "terms")))


class _Meanings(_Rows):
    def __init__(self, db: Connection, shelf: Shelf, size: int) -> None:
        super().__init__(size)
        self.matrix = np.empty((size, EMBEDDING_WIDTH), np.float32)
        for place, packed in enumerate(self._read(db, shelf, vectors.c.passage, "vector")):
            self.matrix[place] = np.frombuffer(packed, np.float32)


class MemoryIndex:
    def __init__(self) -> None:
        self._outlines: RevisionCache[Outline] = RevisionCache(_PASSAGES_IN_MEMORY)
        self._words: RevisionCache[_Words] = RevisionCache(_PASSAGES_IN_MEMORY)
        self._meanings: RevisionCache[_Meanings] = RevisionCache(_PASSAGES_IN_MEMORY)

    def outline(self, db: Connection, shelf: Shelf) -> Outline:
        return self._outlines.get(shelf.id, shelf.vector_revision, lambda: read_outline(db, shelf))

    def frequencies(self, db: Connection, shelf: Shelf, terms: Sequence[str]) -> dict[str, int]:
        bm25 = self._words_of(db, shelf).bm25
        return {term: bm25.texts_with(term) for term in terms}

    def by_words(
        self, db: Connection, shelf: Shelf, terms: Sequence[str], keep: int, without: Sequence[str]
    ) -> list[int]:
        words = self._words_of(db, shelf)
        return words.best(words.bm25.scores(terms), keep, without)

    def by_meaning(
        self, db: Connection, shelf: Shelf, query: Vector, keep: int, without: Sequence[str]
    ) -> list[int]:
        meanings = self._meanings_of(db, shelf)
        # Not `@`, whose threads are slower on a busy machine and then spin for more work.
        return meanings.best(np.vecdot(meanings.matrix, query), keep, without)

    def similarities(
        self, db: Connection, shelf: Shelf, query: Vector, ids: Collection[int]
    ) -> dict[int, float]:
        meanings = self._meanings_of(db, shelf)
        places = np.flatnonzero(np.isin(meanings.ids, list(ids)))
        cosines = meanings.matrix[places] @ query
        return dict(zip(meanings.ids[places].tolist(), cosines.tolist(), strict=True))

    def forget(self, workspace: str) -> None:
        for cache in (self._outlines, self._words, self._meanings):
            cache.forget(workspace)

    def _words_of(self, db: Connection, shelf: Shelf) -> _Words:
        size = self.outline(db, shelf).passages
        return self._words.get(shelf.id, shelf.text_revision, lambda: _Words(db, shelf, size))

    def _meanings_of(self, db: Connection, shelf: Shelf) -> _Meanings:
        size, revision = self.outline(db, shelf).embedded, shelf.vector_revision
        return self._meanings.get(shelf.id, revision, lambda: _Meanings(db, shelf, size))
