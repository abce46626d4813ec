"""Sending files, a chunk at a time."""

from __future__ import annotations

from asyncio import CancelledError
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterator
from typing import TypeVar

from ibid.client.files import LocalFile
from ibid.errors import UnreadableFile
from ibid.v1 import file_parse_pb2_grpc, library_pb2_grpc
from ibid.v1.file_parse_pb2 import Block, ParseRequest
from ibid.v1.library_pb2 import AddDocumentsRequest, Document

Request = TypeVar("Request")
Reply = TypeVar("Reply")


async def upload(
    library: library_pb2_grpc.LibraryServiceAsyncStub, workspace_id: str, files: list[LocalFile]
) -> AsyncIterator[Document]:
    """Yields a status for every file, those that cannot even be opened included."""
    readable = []
    for file in files:
        if problem := file.problem():
            yield Document(file_name=file.name, status=Document.UNREADABLE, problem=problem)
        else:
            readable.append(file)
    chunks = (
        AddDocumentsRequest(id=workspace_id, file_name=name, data=data)
        for file in readable
        for name, data in file.chunks()
    )
    if readable:
        async for document in _exchange(library.AddDocuments, chunks):
            yield document


async def parse(
    file_parse: file_parse_pb2_grpc.FileParseServiceAsyncStub, file: LocalFile
) -> tuple[list[Block], list[str]]:
    """The file's blocks, and a warning for each part that could not be read."""
    chunks = (ParseRequest(file_name=name, data=data) for name, data in file.chunks())
    parts = [part async for part in _exchange(file_parse.Parse, chunks)]
    return [b for part in parts for b in part.blocks], [w for part in parts for w in part.warnings]


async def _exchange(
    method: Callable[[Iterator[Request]], AsyncIterable[Reply]], chunks: Iterator[Request]
) -> AsyncIterator[Reply]:
    """gRPC cancels a call whose requests raise, and drops the reason. This keeps it."""
    failures = []

    def watched() -> Iterator[Request]:
        try:
            yield from chunks
        except UnreadableFile as failure:
            failures.append(failure)
            raise

    try:
        async for reply in method(watched()):
            yield reply
    except CancelledError:
        if failures:
            raise failures[0] from None
        raise
