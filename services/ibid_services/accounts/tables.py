"""The accounts service's tables. Times are Unix seconds."""

from sqlalchemy import Column, Double, ForeignKey, LargeBinary, MetaData, Table, Text

metadata = MetaData()

users = Table(
    "accounts_users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("email", Text, nullable=False, unique=True),
    Column("password_hash", Text),
    # Google's own id for the person, which outlasts a change of address.
    Column("google_subject", Text, unique=True),
    # `owner`, `google` or `self`. Ibid sends no mail, so the last is only the user's word.
    Column("added_by", Text, nullable=False),
    Column("preferences", LargeBinary, nullable=False),
    Column("created", Double, nullable=False),
)

# API keys, sessions and one-time links. A secret is kept only as its hash.
credentials = Table(
    "accounts_credentials",
    metadata,
    Column("id", Text, primary_key=True),
    Column("user_id", Text, ForeignKey(users.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    # A key's name, or how a session began.
    Column("name", Text, nullable=False),
    Column("hint", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("expires", Double, index=True),
)
