"""Runs, their events, inputs and chores, and the processes that work on them."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    def of_a_run() -> sa.Column[str]:
        run = sa.ForeignKey("runs.id", ondelete="CASCADE")
        return sa.Column("run_id", sa.Text, run, primary_key=True)

    op.create_table(
        "runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("request_id", sa.Text),
        sa.Column("folded_question", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("state", sa.Integer, nullable=False),
        sa.Column("cached", sa.Boolean, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("ended", sa.Double),
        sa.Column("leg", sa.Integer, nullable=False),
        sa.Column("leg_queued", sa.Double, nullable=False),
        sa.Column("leg_begun", sa.Double),
        sa.Column("executor", sa.Text),
        sa.Column("takes_input", sa.Boolean, nullable=False),
        sa.Column("last_sequence", sa.Integer, nullable=False),
        sa.Column("cache_key", sa.Text),
        sa.Column("fresh_until", sa.Double),
        sa.Column("traceparent", sa.Text, nullable=False),
        sa.Column("run", sa.LargeBinary, nullable=False),
        sa.Column("report", sa.LargeBinary),
        sa.Column("dossier", sa.LargeBinary, nullable=False),
        sa.Index("runs_by_request", "owner", "request_id", unique=True),
        sa.Index("runs_by_age", "owner", "created"),
        sa.Index("runs_by_state", "state", "executor"),
        sa.Index("runs_by_cache_key", "cache_key", "fresh_until"),
        sa.Index("runs_by_end", "ended"),
    )
    op.create_table(
        "run_events",
        of_a_run(),
        sa.Column("sequence", sa.Integer, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("event", sa.LargeBinary, nullable=False),
        sa.Index("run_events_by_key", "run_id", "key", unique=True),
    )
    op.create_table(
        "run_inputs",
        of_a_run(),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("input", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "run_chores",
        of_a_run(),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("due", sa.Double, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Index("run_chores_by_due", "due"),
    )
    op.create_table(
        "run_executors",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("heartbeat", sa.Double, nullable=False),
    )
