"""Stored texts. One is kept for as long as a run holds it or a document has it."""

from collections.abc import Collection, Iterable, Iterator

from sqlalchemy import Connection, delete, exists, select

from ibid.errors import InvalidInput, NotFound
from ibid.storage.database import upsert
from ibid.v1.evidence_pb2 import Source
from ibid.v1.library_pb2 import Snapshot
from ibid_services.library.names import storable
from ibid_services.library.tables import documents, held_snapshots, snapshots

_IDS_PER_STATEMENT = 1000


def get(db: Connection, owner: str, snapshot_id: str) -> Snapshot:
    mine = select(snapshots).where(snapshots.c.owner == owner)
    if row := db.execute(mine.where(snapshots.c.id == storable(snapshot_id))).first():
        return Snapshot(text=row.text.decode(), source=Source.FromString(row.source))
    raise _gone(snapshot_id)


def store(db: Connection, owner: str, texts: Iterable[Snapshot]) -> set[str]:
    """Returns their ids."""
    by_id = {snapshot.source.snapshot_id: snapshot for snapshot in texts}
    if "" in by_id:
        raise InvalidInput("A snapshot has no id.", "Set its source's `snapshot_id`.")
    # In order, so that two calls with the same texts cannot each wait for the other.
    for snapshot_id in sorted(by_id.keys() - _stored(db, owner, by_id)):
        source, text = by_id[snapshot_id].source.SerializeToString(), by_id[snapshot_id].text
        row = {"owner": owner, "id": snapshot_id, "source": source, "text": text.encode()}
        db.execute(upsert(db, snapshots).on_conflict_do_nothing(), row)
    return set(by_id)


def hold(db: Connection, owner: str, run: str, ids: set[str]) -> None:
    if missing := ids - _stored(db, owner, ids):
        raise _gone(min(missing))
    if rows := [{"owner": owner, "run": run, "snapshot": each} for each in sorted(ids)]:
        db.execute(upsert(db, held_snapshots).on_conflict_do_nothing(), rows)


def release(db: Connection, owner: str, run: str) -> None:
    holds = delete(held_snapshots).filter_by(owner=owner, run=run)
    erase_unused(db, owner, db.scalars(holds.returning(held_snapshots.c.snapshot)).all())


def erase_unused(db: Connection, owner: str, ids: Collection[str | None]) -> None:
    unused = [
        ~exists().where(user.c.owner == owner, user.c.snapshot == snapshots.c.id)
        for user in (documents, held_snapshots)
    ]
    for some in _batches(ids):
        db.execute(
            delete(snapshots).filter_by(owner=owner).where(snapshots.c.id.in_(some), *unused)
        )


def _stored(db: Connection, owner: str, ids: Collection[str]) -> set[str]:
    mine = select(snapshots.c.id).filter_by(owner=owner)
    queries = (mine.where(snapshots.c.id.in_(some)) for some in _batches(ids))
    return {found for query in queries for found in db.scalars(query)}


def _batches(ids: Collection[str | None]) -> Iterator[list[str]]:
    listed = [each for each in ids if each]
    for start in range(0, len(listed), _IDS_PER_STATEMENT):
        yield listed[start : start + _IDS_PER_STATEMENT]


def _gone(snapshot_id: str) -> NotFound:
    return NotFound(
        f"There is no stored text {snapshot_id!r}.", "Its run or document may have been deleted."
    )
