"""Users, with the owner among them, and their credentials."""

import time

from alembic import op
from sqlalchemy import Column, Double, ForeignKey, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    users = op.create_table(
        "accounts_users",
        Column("id", Text, primary_key=True),
        Column("email", Text, nullable=False, unique=True),
        Column("password_hash", Text),
        Column("google_subject", Text, unique=True),
        Column("added_by", Text, nullable=False),
        Column("preferences", LargeBinary, nullable=False),
        Column("created", Double, nullable=False),
    )
    user = ForeignKey("accounts_users.id", ondelete="CASCADE")
    op.create_table(
        "accounts_credentials",
        Column("id", Text, primary_key=True),
        Column("user_id", Text, user, nullable=False, index=True),
        Column("kind", Text, nullable=False),
        Column("digest", Text, nullable=False, unique=True),
        Column("name", Text, nullable=False),
        Column("hint", Text, nullable=False),
        Column("created", Double, nullable=False),
        Column("expires", Double, index=True),
    )
    owner = {"id": "owner", "email": "", "added_by": "owner", "preferences": b""}
    op.bulk_insert(users, [owner | {"created": time.time()}])
