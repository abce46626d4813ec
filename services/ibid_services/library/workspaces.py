"""Workspaces and their statistics."""

import time
import uuid
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select, union

from ibid.errors import AlreadyExists, NotFound
from ibid.storage.database import upsert
from ibid.v1.evidence_pb2 import Unopened
from ibid.v1.library_pb2 import ListWorkspacesRequest, ListWorkspacesResponse, Workspace
from ibid_services.library import snapshots
from ibid_services.library.names import checked_name, page_of, storable
from ibid_services.library.tables import (
    documents,
    lock_library,
    proofs,
    runs,
    timestamp,
    workspaces,
)

_LONGEST_NAME = 200
_EMPTY_VERSION = "0" * 32


class Shelf(NamedTuple):
    """A workspace's row. To have one is to have checked who owns it."""

    owner: str
    id: str
    name: str | None
    created: float
    version: str
    text_revision: int
    vector_revision: int

    @property
    def attachments(self) -> bool:
        return self.name is None


def find(db: Connection, owner: str, workspace: str, *, to_change: bool = False) -> Shelf:
    """With `to_change`, others who would change it wait until this transaction ends."""
    query = select(workspaces).filter_by(owner=owner, id=storable(workspace))
    if row := db.execute(query.with_for_update(key_share=True) if to_change else query).first():
        return Shelf(*row)
    raise NotFound(f"There is no workspace {workspace!r}.", "`ibid workspaces` lists yours.")


def create(db: Connection, owner: str, name: str | None) -> Workspace:
    """One with no name is for a run's attachments."""
    if name is not None:
        name = checked_name(name, "workspace", _LONGEST_NAME)
    shelf = Shelf(owner, uuid.uuid4().hex, name, time.time(), _EMPTY_VERSION, 0, 0)
    insert = upsert(db, workspaces).values(shelf._asdict()).on_conflict_do_nothing()
    if not db.scalar(insert.returning(workspaces.c.id)):
        raise AlreadyExists(f"You already have a workspace named {name!r}.", "Choose another name.")
    return _describe(db, shelf)


def get(db: Connection, owner: str, workspace: str) -> Workspace:
    return _describe(db, find(db, owner, workspace))


def page(db: Connection, owner: str, request: ListWorkspacesRequest) -> ListWorkspacesResponse:
    query = select(workspaces).filter_by(owner=owner)
    if request.name:
        query = query.filter_by(name=checked_name(request.name, "workspace", _LONGEST_NAME))
    rows, token = page_of(db, query, workspaces.c.name, request.page_size, request.page_token)
    described = [_describe(db, Shelf(*row)) for row in rows]
    return ListWorkspacesResponse(workspaces=described, next_page_token=token)


def erase(db: Connection, owner: str, workspace: str) -> None:
    lock_library(db, owner)
    shelf = find(db, owner, workspace, to_change=True)
    texts = db.scalars(select(documents.c.snapshot).filter_by(workspace=shelf.id)).all()
    db.execute(delete(workspaces).filter_by(id=shelf.id))
    snapshots.erase_unused(db, owner, texts)


def _describe(db: Connection, shelf: Shelf) -> Workspace:
    contents = select(func.count(documents.c.snapshot), func.sum(documents.c.passages))
    readable, passages = db.execute(contents.where(documents.c.workspace == shelf.id)).one()
    history = select(func.count(), func.avg(runs.c.confidence)).where(runs.c.workspace == shelf.id)
    run_count, mean_confidence = db.execute(history).one()
    ends = (proofs.c.subject_key, proofs.c.object_key)
    entities = union(*(select(end).filter_by(workspace=shelf.id) for end in ends)).subquery()
    relations = select(proofs.c.relation_key).filter_by(workspace=shelf.id).distinct().subquery()
    problems = (
        select(documents.c.file_name, documents.c.problem)
        .where(documents.c.workspace == shelf.id, documents.c.problem != "")
        .order_by(documents.c.file_name)
    )
    return Workspace(
        id=shelf.id,
        name=shelf.name or "",
        version=shelf.version,
        created=timestamp(shelf.created),
        documents=readable,
        passages=passages,
        runs=run_count,
        mean_confidence=mean_confidence,
        entities=db.execute(select(func.count()).select_from(entities)).scalar_one(),
        relations=db.execute(select(func.count()).select_from(relations)).scalar_one(),
        attachments=shelf.attachments,
        unread=[Unopened(name=name, reason=problem) for name, problem in db.execute(problems)],
    )
