"""Sending files to a workspace."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator

from ibid.client.files import LocalFile
from ibid.v1 import library_pb2_grpc
from ibid.v1.library_pb2 import AddDocumentsRequest, Document

_FILES_PER_CALL = 200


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
    for start in range(0, len(readable), _FILES_PER_CALL):
        batch = readable[start : start + _FILES_PER_CALL]
        async for document in library.AddDocuments(_chunks(workspace_id, batch)):
            yield document


def _chunks(workspace_id: str, files: list[LocalFile]) -> Iterator[AddDocumentsRequest]:
    for file in files:
        for name, data in file.chunks():
            yield AddDocumentsRequest(id=workspace_id, file_name=name, data=data)
