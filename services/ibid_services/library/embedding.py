"""Giving passages their vectors. Until a passage has one, it is found by its words alone."""

from collections.abc import Sequence
from contextlib import suppress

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
_NO_VECTOR = ~exists().where(vectors.c.passage == passages.c.id)


class Embedder:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # Workspaces that are being caught up, and whether each must be looked at once more.
        self._behind: dict[str, bool] = {}

    async def embed(self, shelf: Shelf, document: str | None = None) -> None:
        """Embeds what is still lacking in a document or a workspace, if the model can be had."""
        database = self._runtime.database
        lacking = await database.read(_lacking, shelf, document)
        with suppress(local_models.ModelUnavailable):
            for start in range(0, len(lacking), _BATCH):
                texts = await database.read(_texts, lacking[start : start + _BATCH])
                made = await local_models.embed(list(texts.values()))
                await database.write(save, shelf, list(texts), list(made))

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


def _lacking(db: Connection, shelf: Shelf, document: str | None) -> Sequence[int]:
    """The model knows only English, and would make search in other languages worse."""
    query = select(passages.c.id).where(
        passages.c.document == document if document else passages.c.workspace == shelf.id,
        passages.c.english,
        _NO_VECTOR,
    )
    return db.scalars(query.order_by(passages.c.id)).all()


def _texts(db: Connection, ids: Sequence[int]) -> dict[int, str]:
    """Of those that have been neither deleted nor embedded elsewhere in the meantime."""
    query = select(passages.c.id, passages.c.text).where(passages.c.id.in_(ids), _NO_VECTOR)
    return {row.id: row.text for row in db.execute(query)}
