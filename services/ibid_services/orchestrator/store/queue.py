"""Which process works on which run."""

import time
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from ibid.storage.database import upsert
from ibid.v1.dossier_pb2 import Dossier
from ibid.v1.run_pb2 import Run
from ibid_services.orchestrator.store.runs import ACTIVE
from ibid_services.orchestrator.store.tables import executors, runs

_RUNNABLE = runs.c.state.in_((Run.QUEUED, Run.RUNNING))


class Leg(NamedTuple):
    owner: str
    dossier: Dossier
    begun: float
    traceparent: str


def unfinished(db: Connection) -> int:
    return db.execute(select(func.count()).where(runs.c.state.in_(ACTIVE))).scalar_one()


def depth(db: Connection) -> int:
    return db.execute(select(func.count()).where(_RUNNABLE, runs.c.executor.is_(None))).scalar_one()


def claim(db: Connection, executor: str, slots: int, since: float) -> tuple[str, int] | None:
    """The next leg for this executor: the oldest of the user who has the fewest runs at work."""
    mine = select(func.count()).where(_RUNNABLE, runs.c.executor == executor)
    if db.execute(mine).scalar_one() >= slots:
        return None
    at_work = (
        select(runs.c.owner, func.count().label("runs"))
        .where(_RUNNABLE, runs.c.executor.is_not(None))
        .group_by(runs.c.owner)
        .subquery()
    )
    waiting = (
        select(runs.c.id, runs.c.leg)
        .outerjoin(at_work, at_work.c.owner == runs.c.owner)
        .where(_RUNNABLE, runs.c.executor.is_(None), runs.c.leg_queued >= since)
        .order_by(func.coalesce(at_work.c.runs, 0), runs.c.created)
    )
    if not (row := db.execute(waiting.limit(1).with_for_update(of=runs, skip_locked=True)).first()):
        return None
    db.execute(runs.update().where(runs.c.id == row.id).values(executor=executor))
    return row.id, row.leg


def begin(db: Connection, executor: str, run_id: str, leg: int) -> Leg | None:
    """Makes the leg this executor's, whoever had it. None if the run has moved on."""
    begun = func.coalesce(runs.c.leg_begun, time.time())
    row = db.execute(
        runs.update()
        .where(runs.c.id == run_id, runs.c.leg == leg, _RUNNABLE)
        .values(executor=executor, state=Run.RUNNING, leg_begun=begun)
        .returning(runs.c.owner, runs.c.dossier, runs.c.leg_begun, runs.c.traceparent)
    ).first()
    if row is None:
        return None
    return Leg(row.owner, Dossier.FromString(row.dossier), row.leg_begun, row.traceparent)


def claimed_by(db: Connection, executor: str) -> list[tuple[str, int]]:
    query = select(runs.c.id, runs.c.leg).where(_RUNNABLE, runs.c.executor == executor)
    return [(row.id, row.leg) for row in db.execute(query)]


def beat(db: Connection, executor: str, at: float) -> None:
    insert = upsert(db, executors).values(id=executor, heartbeat=at)
    db.execute(insert.on_conflict_do_update(index_elements=["id"], set_={"heartbeat": at}))


def silent(db: Connection, executor: str, since: float | None, at_work: set[str]) -> list[str]:
    """The other executors with no heartbeat since `since`; with None, all of them.

    One that was evicted can still take up work before it dies, so those that hold a run or are
    `at_work` on a workflow count too.
    """
    holding = select(runs.c.executor).where(_RUNNABLE, runs.c.executor.is_not(None)).distinct()
    suspects = at_work.union(db.scalars(holding))
    beats = {row.id: row.heartbeat for row in db.execute(select(executors))}
    others = suspects.union(beats) - {executor}
    return [other for other in others if since is None or beats.get(other, 0) < since]


def evict(db: Connection, dead: list[str]) -> None:
    db.execute(runs.update().where(_RUNNABLE, runs.c.executor.in_(dead)).values(executor=None))
    db.execute(executors.delete().where(executors.c.id.in_(dead)))
