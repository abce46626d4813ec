"""What runs keep alive, and what goes when they do."""

from sqlalchemy import Connection, delete, exists, select

from ibid.errors import InvalidInput
from ibid.storage.database import upsert
from ibid.v1.library_pb2 import HoldRequest
from ibid_services.library import snapshots, tables, workspaces
from ibid_services.library.tables import held_attachments, lock_library

# How long attachments wait for a run to hold them.
UNCLAIMED_SECONDS = 24 * 3600

_UNHELD = select(tables.workspaces.c.owner, tables.workspaces.c.id).where(
    tables.workspaces.c.name.is_(None),
    ~exists().where(held_attachments.c.workspace == tables.workspaces.c.id),
)


def hold(db: Connection, owner: str, request: HoldRequest) -> None:
    if not request.run_id:
        raise InvalidInput("No run is named to hold these.", "Set `run_id`.")
    lock_library(db, owner, shared=True)
    stored = snapshots.store(db, owner, request.snapshots)
    snapshots.hold(db, owner, request.run_id, stored.union(request.snapshot_ids))
    if request.attachments:
        shelf = workspaces.find(db, owner, request.attachments)
        row = {"owner": owner, "run": request.run_id, "workspace": shelf.id}
        db.execute(upsert(db, held_attachments).on_conflict_do_nothing(), row)


def release(db: Connection, owner: str, run: str) -> list[str]:
    """Returns the workspaces that were erased."""
    lock_library(db, owner)
    db.execute(delete(tables.runs).filter_by(owner=owner, run=run))
    snapshots.release(db, owner, run)
    holds = delete(held_attachments).filter_by(owner=owner, run=run)
    were_held = db.scalars(holds.returning(held_attachments.c.workspace)).all()
    unheld = db.execute(_UNHELD.where(tables.workspaces.c.id.in_(were_held))).all()
    for row in unheld:
        workspaces.erase(db, owner, row.id)
    return [row.id for row in unheld]


def erase_unclaimed(db: Connection, now: float) -> list[str]:
    """Returns the workspaces that were erased."""
    stale = _UNHELD.where(tables.workspaces.c.created < now - UNCLAIMED_SECONDS)
    erased = []
    for owner, workspace in db.execute(stale.order_by(tables.workspaces.c.owner)).all():
        lock_library(db, owner)
        # A run, or another replica, may have got there while this waited for the lock.
        if db.execute(stale.where(tables.workspaces.c.id == workspace)).first():
            workspaces.erase(db, owner, workspace)
            erased.append(workspace)
    return erased


def erase_everything(db: Connection, owner: str) -> list[str]:
    """Returns the workspaces that were erased."""
    lock_library(db, owner)
    for table in (tables.held_snapshots, tables.snapshots):
        db.execute(delete(table).filter_by(owner=owner))
    everything = delete(tables.workspaces).filter_by(owner=owner)
    return list(db.scalars(everything.returning(tables.workspaces.c.id)))
