"""The library's tables. Keys, indexes and what is deleted with what are in `migrations`."""

import hashlib
import zlib
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp
from pgvector.sqlalchemy import VECTOR
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    func,
    select,
)

_LOCK_SPACE = 0x11B

_metadata = MetaData()


def _table(name: str, /, **columns: Any) -> Table:
    listed = (Column(column, kind) for column, kind in {"owner": Text, **columns}.items())
    return Table(f"library_{name}", _metadata, *listed)


workspaces = _table(
    "workspaces",
    id=Text,
    name=Text,  # NULL for a run's attachments
    created=Double,
    version=Text,
    # These count changes, so that any process can tell whether what it has in memory is stale.
    text_revision=Integer,
    vector_revision=Integer,
)
documents = _table(
    "documents",
    id=Text,
    workspace=Text,
    file_name=Text,
    digest=Text,
    size_bytes=Integer,
    added=Double,
    problem=Text,
    snapshot=Text,  # NULL if it could not be read
    title=Text,
    published=Text,
    language=Text,  # whose rules made its terms
    pages=Integer,
    passages=Integer,
    terms=Integer,
)
passages = _table(
    "passages",
    id=BigInteger,
    workspace=Text,
    document=Text,
    position=Integer,
    start=Integer,
    end=Integer,
    page=Integer,
    english=Boolean,
    terms=Text,  # separated by spaces
    text=Text,
)
vectors = _table(
    "vectors",
    passage=BigInteger,
    workspace=Text,
    document=Text,
    vector=VECTOR().with_variant(LargeBinary, "sqlite"),
)
snapshots = _table("snapshots", id=Text, source=LargeBinary, text=LargeBinary)
held_snapshots = _table("held_snapshots", run=Text, snapshot=Text)
held_attachments = _table("held_attachments", run=Text, workspace=Text)
runs = _table("runs", workspace=Text, run=Text, confidence=Double)
proofs = _table(
    "proofs",
    workspace=Text,
    run=Text,
    relation_key=Text,
    quote_key=Text,
    subject_key=Text,
    object_key=Text,
    document=Text,  # NULL for the web
    relation=LargeBinary,  # as the run spelled it, with this one proof
)


def lock_library(db: Connection, owner: str, *, shared: bool = False) -> None:
    """Whatever may erase a snapshot takes turns with whatever comes to rely on one.

    The latter pass `shared`. SQLite's writers take turns anyway.
    """
    if db.dialect.name == "postgresql":
        lock = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        db.execute(select(lock(_LOCK_SPACE, zlib.crc32(owner.encode()) >> 1)))


def fingerprint(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]


def timestamp(seconds: float) -> Timestamp:
    return Timestamp(seconds=int(seconds), nanos=int(seconds % 1 * 1e9))
