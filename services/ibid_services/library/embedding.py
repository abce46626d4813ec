"""Giving passages their vectors. Until a passage has one, it is found by its words alone."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, exists, select, update

from ibid import local_models
from ibid.errors import NotFound
from ibid.runtime import Runtime
from ibid.storage.database import upsert
from ibid_services.library import tables, workspaces
from ibid_services.library.index import Vector
from ibid_services.library.tables import passages, vectors
from ibid_services.library.workspaces import Shelf

_BATCH = 32


class Embedder:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # Workspaces that are being caught up, and whether each must be looked at once more.
        self._behind: dict[str, bool] = {}

    async def embed(self, shelf: Shelf, document: str | None = None) -> None:
        """Embeds what is still lacking in a document or a workspace, if the model can be had."""
        database, after = self._runtime.database, 0
        with suppress(local_models.ModelUnavailable):
            while rows := await database.read(_lacking, shelf, document, after):
                made = await local_models.embed([row.text for row in rows])
                after = rows[-1].id
                await database.write(save, shelf, [row.id for row in rows], list(made))
                if len(rows) < _BATCH:
                    break

    def catch_up(self, shelf: Shelf) -> None:
        """Embeds in the background. A host that lives for one command has no time for that."""
        if self._runtime.one_shot:
            return
        if shelf.id not in self._behind:
            self._runtime.spawn(self._catch_up(shelf))
        self._behind[shelf.id] = True

    async def _catch_up(self, shelf: Shelf) -> None:
        try:
            while self._behind[shelf.id]:
                self._behind[shelf.id] = False
                with suppress(NotFound):
                    await self.embed(shelf)
        finally:
            del self._behind[shelf.id]


def save(db: Connection, shelf: Shelf, ids: list[int], made: Sequence[Vector]) -> None:
    shelf = workspaces.find(db, shelf.owner, shelf.id, to_change=True)
    remaining = select(passages.c.id, passages.c.document).where(passages.c.id.in_(ids))
    document_of = {row.id: row.document for row in db.execute(remaining)}
    rows = [
        {
            "owner": shelf.owner,
            "workspace": shelf.id,
            "document": document_of[passage],
            "passage": passage,
            "vector": vector.tobytes() if db.dialect.name == "sqlite" else vector,
        }
        for passage, vector in zip(ids, made, strict=True)
        if passage in document_of
    ]
    if rows:
        db.execute(upsert(db, vectors).on_conflict_do_nothing(), rows)
        revised = {"vector_revision": shelf.vector_revision + 1}
        db.execute(update(tables.workspaces).filter_by(id=shelf.id), revised)


def _lacking(db: Connection, shelf: Shelf, document: str | None, after: int) -> Sequence[Any]:
    """The model knows only English, and would make search in other languages worse."""
    query = select(passages.c.id, passages.c.text).where(
        passages.c.document == document if document else passages.c.workspace == shelf.id,
        passages.c.id > after,
        passages.c.english,
        ~exists().where(vectors.c.passage == passages.c.id),
    )
    return db.execute(query.order_by(passages.c.id).limit(_BATCH)).all()
