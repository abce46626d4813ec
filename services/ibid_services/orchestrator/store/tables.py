"""Times are seconds since the epoch, and messages are serialized protos."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()


def _of_a_run() -> Column[str]:
    return Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("request_id", Text),
    Column("folded_question", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("state", Integer, nullable=False),
    Column("cached", Boolean, nullable=False),
    Column("created", Double, nullable=False),
    Column("ended", Double),
    # A leg is the work between two pauses, and is one durable workflow.
    Column("leg", Integer, nullable=False),
    Column("leg_queued", Double, nullable=False),
    Column("leg_begun", Double),
    Column("executor", Text),
    Column("takes_input", Boolean, nullable=False),
    Column("last_sequence", Integer, nullable=False),
    Column("cache_key", Text),
    Column("fresh_until", Double),
    Column("traceparent", Text, nullable=False),
    Column("run", LargeBinary, nullable=False),
    Column("report", LargeBinary),
    Column("dossier", LargeBinary, nullable=False),
    Index("runs_by_request", "owner", "request_id", unique=True),
    Index("runs_by_age", "owner", "created"),
    Index("runs_by_state", "state", "executor"),
    Index("runs_by_cache_key", "cache_key", "fresh_until"),
    Index("runs_by_end", "ended"),
)

events = Table(
    "run_events",
    metadata,
    _of_a_run(),
    Column("sequence", Integer, primary_key=True),
    # Names what the event is about, so that a repeated step does not log it twice.
    Column("key", Text, nullable=False),
    Column("event", LargeBinary, nullable=False),
    Index("run_events_by_key", "run_id", "key", unique=True),
)

inputs = Table(
    "run_inputs",
    metadata,
    _of_a_run(),
    Column("position", Integer, primary_key=True),
    Column("input", LargeBinary, nullable=False),
)

chores = Table(
    "run_chores",
    metadata,
    _of_a_run(),
    Column("kind", Text, primary_key=True),
    Column("due", Double, nullable=False),
    Column("tries", Integer, nullable=False),
    Index("run_chores_by_due", "due"),
)

executors = Table(
    "run_executors",
    metadata,
    Column("id", Text, primary_key=True),
    Column("heartbeat", Double, nullable=False),
)
