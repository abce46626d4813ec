"""The ordered log of each run."""

from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, literal, select

from ibid.v1.run_pb2 import Event, Run
from ibid_services.orchestrator.store import runs as run_store
from ibid_services.orchestrator.store.tables import events, runs

Entries = Mapping[str, Event]

# These run for every sentence, so they are built once.
_RUN = runs.c.id == bindparam("run_id")
_OF_RUN = events.c.run_id == bindparam("run_id")
_HEAD = select(runs.c.last_sequence, runs.c.executor, runs.c.state, runs.c.owner).where(_RUN)
_LOCKED_HEAD = _HEAD.with_for_update()
_KNOWN = select(events.c.key).where(_OF_RUN, events.c.key.in_(bindparam("keys", expanding=True)))
_ADVANCE = runs.update().where(_RUN).values(last_sequence=bindparam("last"))
_AFTER = (
    select(events.c.sequence, events.c.event)
    .where(_OF_RUN, events.c.sequence > bindparam("after"))
    .order_by(events.c.sequence)
)


def append(db: Connection, run_id: str, entries: Entries, executor: str | None = None) -> bool:
    """Skips keys that are logged already. False if the run is not, or no longer, the executor's."""
    head = db.execute(_LOCKED_HEAD, {"run_id": run_id}).first()
    if not head or (executor and head.executor != executor):
        return False
    known = set(db.scalars(_KNOWN, {"run_id": run_id, "keys": list(entries)}))
    new = [(key, event) for key, event in entries.items() if key not in known]
    rows = [
        {"run_id": run_id, "sequence": sequence, "key": key, "event": event.SerializeToString()}
        for sequence, (key, event) in enumerate(new, head.last_sequence + 1)
    ]
    if rows:
        db.execute(events.insert(), rows)
        db.execute(_ADVANCE, {"run_id": run_id, "last": head.last_sequence + len(rows)})
    return True


def after(db: Connection, owner: str, run_id: str, sequence: int) -> tuple[list[Event], bool]:
    """The later events, and whether they are the last."""
    head = db.execute(_HEAD, {"run_id": run_id}).first() if run_id.isalnum() else None
    if not head or head.owner != owner:
        raise run_store.missing(run_id)
    found = []
    for row in db.execute(_AFTER, {"run_id": run_id, "after": sequence}):
        found.append(event := Event.FromString(row.event))
        event.sequence = row.sequence
        if event.HasField("finished"):  # the report is stored once, with the run
            event.finished.CopyFrom(run_store.get(db, owner, run_id))
            return found, True
    return found, head.state not in run_store.ACTIVE


def under(db: Connection, run_id: str, prefix: str) -> list[Event]:
    query = select(events.c.event).where(_OF_RUN, events.c.key.startswith(prefix, autoescape=True))
    stored = db.scalars(query.order_by(events.c.sequence), {"run_id": run_id})
    return list(map(Event.FromString, stored))


def copy(db: Connection, original: str, run_id: str) -> None:
    """Gives a new run all but the last event of one that has ended."""
    kept = select(literal(run_id), events.c.sequence, events.c.key, events.c.event).where(
        events.c.run_id == original, events.c.key != "finished"
    )
    db.execute(events.insert().from_select(["run_id", "sequence", "key", "event"], kept))
    last = db.execute(_HEAD, {"run_id": original}).one().last_sequence - 1
    db.execute(_ADVANCE, {"run_id": run_id, "last": last})


def close(db: Connection, run_id: str) -> None:
    append(db, run_id, {"finished": Event(finished=Run())})
