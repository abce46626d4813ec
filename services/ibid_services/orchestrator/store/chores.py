"""What is to be done for a run at some later time."""

import time
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, literal, select

from ibid.storage.database import upsert
from ibid_services.orchestrator.store.tables import chores, runs

_LEASE_SECONDS = 300  # after which a chore whose taker died is taken again


class Kind(StrEnum):
    END_REVIEW = "end_review"
    ANNOUNCE = "announce"
    LEARN = "learn"
    ERASE = "erase"


class Chore(NamedTuple):
    run_id: str
    owner: str
    kind: Kind
    tries: int


def schedule(db: Connection, run_id: str, kind: Kind, due: float) -> None:
    row = select(runs.c.id, literal(kind.value), literal(due), literal(0)).where(
        runs.c.id == run_id
    )
    insert = upsert(db, chores).from_select(["run_id", "kind", "due", "tries"], row)
    db.execute(insert.on_conflict_do_update(index_elements=["run_id", "kind"], set_={"due": due}))


def schedule_retention(db: Connection, ended_before: float) -> None:
    old = select(runs.c.id, literal(Kind.ERASE.value), runs.c.ended, literal(0))
    insert = upsert(db, chores).from_select(
        ["run_id", "kind", "due", "tries"], old.where(runs.c.ended < ended_before)
    )
    db.execute(insert.on_conflict_do_nothing())


def take(db: Connection, since: float, most: int, erase_early: float = 0) -> list[Chore]:
    """Due chores. Of runs that were last queued before `since`, only erasing is taken."""
    now, erases = time.time(), chores.c.kind == Kind.ERASE.value
    query = (
        select(chores.c.run_id, runs.c.owner, chores.c.kind, chores.c.tries)
        .join(runs)
        .where(
            chores.c.due <= now + erase_early,
            erases | ((chores.c.due <= now) & (runs.c.leg_queued >= since)),
        )
    )
    rows = db.execute(query.limit(most).with_for_update(of=chores, skip_locked=True)).all()
    for row in rows:
        db.execute(
            chores.update()
            .where(chores.c.run_id == row.run_id, chores.c.kind == row.kind)
            .values(due=now + erase_early + _LEASE_SECONDS, tries=row.tries + 1)
        )
    return [Chore(row.run_id, row.owner, Kind(row.kind), row.tries) for row in rows]


def drop(db: Connection, run_id: str, kind: Kind) -> None:
    db.execute(chores.delete().where(chores.c.run_id == run_id, chores.c.kind == kind.value))
