"""Workspaces, documents and their index, snapshots, and the knowledge graph."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import VECTOR

from ibid.errors import BadSetting

revision = "0001"
down_revision = None


def upgrade() -> None:
    on_postgres = op.get_bind().dialect.name == "postgresql"
    if on_postgres:
        _enable_pgvector()
    _workspaces()
    _index()
    _holds()
    _graph()
    if on_postgres:
        _postgres_indexes()


def _workspaces() -> None:
    _table(
        "workspaces",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text),
        *_required(sa.Double, "created"),
        *_required(sa.Text, "version"),
        *_required(sa.Integer, "text_revision", "vector_revision"),
        sa.UniqueConstraint("owner", "name"),
    )
    _table(
        "documents",
        sa.Column("id", sa.Text, primary_key=True),
        _part_of("workspace"),
        sa.Column("snapshot", sa.Text, index=True),
        *_required(sa.Text, "file_name", "digest", "problem", "title", "published", "language"),
        *_required(sa.Integer, "size_bytes", "pages", "passages", "terms"),
        *_required(sa.Double, "added"),
        sa.UniqueConstraint("workspace", "file_name"),
    )


def _index() -> None:
    row_id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    _table(
        "passages",
        sa.Column("id", row_id, primary_key=True),
        sa.Column("workspace", sa.Text, nullable=False, index=True),
        _part_of("document"),
        *_required(sa.Integer, "position", "start", "end", "page"),
        *_required(sa.Boolean, "english"),
        *_required(sa.Text, "terms", "text"),
        sa.UniqueConstraint("document", "position"),
        sqlite_autoincrement=True,  # a vector that comes late must not meet a reused id
    )
    passage = sa.ForeignKey("library_passages.id", ondelete="CASCADE")
    _table(
        "vectors",
        sa.Column("passage", row_id, passage, primary_key=True),
        sa.Column("workspace", sa.Text, nullable=False, index=True),
        *_required(sa.Text, "document"),
        *_required(VECTOR(384).with_variant(sa.LargeBinary, "sqlite"), "vector"),
    )


def _holds() -> None:
    _table(
        "snapshots",
        *_required(sa.Text, "id"),
        *_required(sa.LargeBinary, "source", "text"),
        sa.PrimaryKeyConstraint("owner", "id"),
    )
    _table(
        "held_snapshots",
        *_required(sa.Text, "run"),
        sa.Column("snapshot", sa.Text, nullable=False, index=True),
        sa.PrimaryKeyConstraint("owner", "run", "snapshot"),
    )
    _table(
        "held_attachments",
        *_required(sa.Text, "run"),
        _part_of("workspace", index=True),
        sa.PrimaryKeyConstraint("owner", "run", "workspace"),
    )


def _graph() -> None:
    _table(
        "runs",
        _part_of("workspace"),
        sa.Column("run", sa.Text, nullable=False, index=True),
        *_required(sa.Double, "confidence"),
        sa.PrimaryKeyConstraint("workspace", "run"),
    )
    _table(
        "proofs",
        *_required(sa.Text, "workspace", "run", "relation_key", "quote_key"),
        *_required(sa.Text, "subject_key", "object_key"),
        _part_of("document", nullable=True, index=True),
        *_required(sa.LargeBinary, "relation"),
        sa.PrimaryKeyConstraint("workspace", "run", "relation_key", "quote_key"),
        sa.ForeignKeyConstraint(
            ["workspace", "run"], ["library_runs.workspace", "library_runs.run"], ondelete="CASCADE"
        ),
    )


def _enable_pgvector() -> None:
    try:
        op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except sa.exc.DBAPIError as error:
        raise BadSetting(
            f"PostgreSQL could not enable pgvector: {str(error.orig).splitlines()[0]}.",
            "Install pgvector 0.8 or later, and run `CREATE EXTENSION vector` as a superuser.",
        ) from error


def _postgres_indexes() -> None:
    # The workspace is one more lexeme, so that the index alone narrows a term to a workspace.
    op.execute(
        "ALTER TABLE library_passages ADD lexemes tsvector GENERATED ALWAYS AS "
        "(array_to_tsvector(array_append(string_to_array(terms, ' '), '#' || workspace))) STORED"
    )
    # Every query reads the whole of the pending list, so it is kept short.
    op.execute(
        "CREATE INDEX ON library_passages USING gin (lexemes) WITH (gin_pending_list_limit = 256)"
    )
    op.execute("CREATE INDEX ON library_vectors USING hnsw (vector vector_ip_ops)")


def _table(name: str, *parts: Any, **options: Any) -> None:
    op.create_table(f"library_{name}", *_required(sa.Text, "owner"), *parts, **options)


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _part_of(whole: str, *, nullable: bool = False, index: bool = False) -> sa.Column[str]:
    key = sa.ForeignKey(f"library_{whole}s.id", ondelete="CASCADE")
    return sa.Column(whole, sa.Text, key, nullable=nullable, index=index)
