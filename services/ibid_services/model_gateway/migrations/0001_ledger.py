"""One row for each request to a provider."""

from alembic import op
from sqlalchemy import Column, Double, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "model_attempts",
        Column("id", Text, primary_key=True),
        Column("owner", Text, nullable=False),
        Column("run_id", Text, nullable=False),
        Column("started", Double, nullable=False),
        Column("open_until", Double, nullable=False),
        Column("tokens", Integer, nullable=False),
        Column("cost", Double, nullable=False),
        Column("attempt", LargeBinary, nullable=False),
    )
    op.create_index("model_attempts_by_run", "model_attempts", ["owner", "run_id"])
