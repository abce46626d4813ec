"""The files in a workspace."""

import time
import uuid
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from ibid.errors import NotFound
from ibid.v1.evidence_pb2 import Passage, Source
from ibid.v1.library_pb2 import Document, ListDocumentsRequest, ListDocumentsResponse, Snapshot
from ibid_services.library import snapshots, tables, workspaces
from ibid_services.library.names import page_of, storable
from ibid_services.library.tables import documents, fingerprint, lock_library, passages, timestamp
from ibid_services.library.workspaces import Shelf


class Entry(NamedTuple):
    """A passage, ready for the index."""

    passage: Passage
    terms: list[str]
    english: bool


@dataclass(frozen=True)
class Reading:
    """What came of reading a file. One that could not be read has no entries."""

    problem: str = ""
    text: str = ""
    title: str = ""
    published: str = ""
    language: str = ""
    entries: list[Entry] = field(default_factory=list)


class File(NamedTuple):
    name: str
    digest: str
    size: int


def unchanged(db: Connection, shelf: Shelf, file: File) -> Document | None:
    """A file that had a problem is read again, since the remedy may have been applied."""
    same = select(documents).filter_by(
        workspace=shelf.id, file_name=file.name, digest=file.digest, problem=""
    )
    row = db.execute(same).first()
    return _describe(row, Document.UNCHANGED) if row else None


def save(db: Connection, shelf: Shelf, file: File, reading: Reading) -> Document:
    lock_library(db, shelf.owner)
    shelf = workspaces.find(db, shelf.owner, shelf.id, to_change=True)
    named = select(documents).filter_by(workspace=shelf.id, file_name=file.name)
    earlier = db.execute(named).first()
    if earlier and earlier.snapshot and not reading.entries:
        return Document(
            id=earlier.id,
            file_name=file.name,
            status=Document.UNREADABLE,
            problem=f"{reading.problem} The earlier file of this name was kept.",
            size_bytes=file.size,
        )
    if earlier:
        db.execute(delete(documents).filter_by(id=earlier.id))
    values = _values(shelf, file, reading) | {"id": earlier.id if earlier else uuid.uuid4().hex}
    row = db.execute(insert(documents).returning(documents), values).one()
    if reading.entries:
        snapshots.store(db, shelf.owner, [Snapshot(text=reading.text, source=source_of(row))])
        _save_passages(db, shelf, row.id, reading.entries)
    if earlier:
        snapshots.erase_unused(db, shelf.owner, [earlier.snapshot])
    _note_change(db, shelf, [earlier, row] if earlier else [row])
    return _describe(row)


def remove(db: Connection, owner: str, workspace: str, document: str) -> None:
    lock_library(db, owner)
    shelf = workspaces.find(db, owner, workspace, to_change=True)
    removal = delete(documents).filter_by(workspace=shelf.id, id=storable(document))
    if not (row := db.execute(removal.returning(documents)).first()):
        raise NotFound(
            f"The workspace has no document {document!r}.", "List its documents to see their ids."
        )
    snapshots.erase_unused(db, owner, [row.snapshot])
    _note_change(db, shelf, [row])


def page(db: Connection, owner: str, request: ListDocumentsRequest) -> ListDocumentsResponse:
    query = select(documents).filter_by(workspace=workspaces.find(db, owner, request.id).id)
    rows, token = page_of(db, query, documents.c.file_name, request.page_size, request.page_token)
    return ListDocumentsResponse(documents=map(_describe, rows), next_page_token=token)


def source_of(row: Any) -> Source:
    return Source(
        title=row.title or row.file_name,
        file_name=row.file_name,
        published=row.published,
        retrieved=timestamp(row.added),
        snapshot_id=row.snapshot,
        quality=1,  # the user chose it
    )


def _values(shelf: Shelf, file: File, reading: Reading) -> dict[str, object]:
    entries = reading.entries
    return {
        "owner": shelf.owner,
        "workspace": shelf.id,
        "file_name": file.name,
        "digest": file.digest,
        "size_bytes": file.size,
        "added": time.time(),
        "problem": storable(reading.problem),
        "snapshot": entries[0].passage.snapshot_id if entries else None,
        "title": storable(reading.title),
        "published": reading.published,
        "language": reading.language,
        "pages": max((entry.passage.page for entry in entries), default=0),
        "passages": len(entries),
        "terms": sum(len(entry.terms) for entry in entries),
    }


def _save_passages(db: Connection, shelf: Shelf, document: str, entries: list[Entry]) -> None:
    rows = [
        {
            "owner": shelf.owner,
            "workspace": shelf.id,
            "document": document,
            "position": position,
            "start": passage.start,
            "end": passage.end,
            "page": passage.page,
            "english": english,
            "terms": " ".join(terms),
            "text": passage.text,
        }
        for position, (passage, terms, english) in enumerate(entries)
    ]
    db.execute(insert(passages), rows)


def _note_change(db: Connection, shelf: Shelf, come_or_gone: list[Any]) -> None:
    """The version is the XOR of the documents' hashes, so order and history leave no mark on it."""
    version = int(shelf.version, 16)
    for row in come_or_gone:
        version ^= int(fingerprint(row.file_name, row.digest, row.snapshot or ""), 16)
    db.execute(
        update(tables.workspaces).filter_by(id=shelf.id),
        {
            "version": f"{version:032x}",
            "text_revision": shelf.text_revision + 1,
            "vector_revision": shelf.vector_revision + 1,
        },
    )


def _describe(row: Any, status: Document.Status.ValueType = Document.READ) -> Document:
    return Document(
        id=row.id,
        file_name=row.file_name,
        status=status if row.snapshot else Document.UNREADABLE,
        problem=row.problem,
        size_bytes=row.size_bytes,
        pages=row.pages,
        passages=row.passages,
        added=timestamp(row.added),
    )
