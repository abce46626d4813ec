"""`LibraryService`."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing, asynccontextmanager

from google.protobuf.empty_pb2 import Empty

from ibid import local_models
from ibid.errors import InvalidInput, Unavailable
from ibid.rpc.context import current_user
from ibid.rpc.paging import page_size
from ibid.runtime import Runtime
from ibid.v1 import library_pb2 as pb
from ibid_services.library import documents, graph, holds, snapshots, workspaces
from ibid_services.library.embedding import Embedder
from ibid_services.library.index import Index
from ibid_services.library.index.memory import MemoryIndex
from ibid_services.library.index.postgres import PostgresIndex
from ibid_services.library.intake import Intake
from ibid_services.library.search import Searcher, sample

_SWEEP_SECONDS = 3600

_log = logging.getLogger(__name__)


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator["Library"]:
    library = Library(runtime)
    runtime.spawn(library.sweep())
    if not runtime.one_shot:
        runtime.warm_up(local_models.load("reranker", "embedder"))
    yield library


class Library:
    def __init__(self, runtime: Runtime) -> None:
        self._read, self._write = runtime.database.read, runtime.database.write
        self._index: Index = MemoryIndex() if runtime.database.is_sqlite else PostgresIndex()
        embedder = Embedder(runtime)
        self._intake = Intake(runtime, embedder)
        self._searcher = Searcher(runtime, self._index, embedder)

    async def CreateWorkspace(self, request: pb.CreateWorkspaceRequest) -> pb.Workspace:
        name = None if request.attachments else request.name
        return await self._write(workspaces.create, current_user(), name)

    async def GetWorkspace(self, request: pb.GetWorkspaceRequest) -> pb.Workspace:
        return await self._read(workspaces.get, current_user(), request.id)

    async def ListWorkspaces(self, request: pb.ListWorkspacesRequest) -> pb.ListWorkspacesResponse:
        return await self._read(workspaces.page, current_user(), request)

    async def DeleteWorkspace(self, request: pb.DeleteWorkspaceRequest) -> Empty:
        await self._write(workspaces.erase, current_user(), request.id)
        return self._forget([request.id])

    async def AddDocuments(
        self, requests: AsyncIterator[pb.AddDocumentsRequest]
    ) -> AsyncIterator[pb.Document]:
        chunks = aiter(requests)
        if (first := await anext(chunks, None)) is None:
            raise InvalidInput("No files were sent.", "Send at least one.")
        shelf = await self._read(workspaces.find, current_user(), first.id)
        async with aclosing(self._intake.add(shelf, first, chunks)) as added:
            async for document in added:
                if document.status == pb.Document.READ:  # it may have replaced another
                    self._index.forget(shelf.id)
                yield document

    async def ListDocuments(self, request: pb.ListDocumentsRequest) -> pb.ListDocumentsResponse:
        return await self._read(documents.page, current_user(), request)

    async def DeleteDocument(self, request: pb.DeleteDocumentRequest) -> Empty:
        await self._write(documents.remove, current_user(), request.id, request.document_id)
        return self._forget([request.id])

    async def SearchWorkspace(
        self, request: pb.SearchWorkspaceRequest
    ) -> pb.SearchWorkspaceResponse:
        limit = page_size(request.limit, default=10)
        if request.sample:
            return await self._read(sample, current_user(), request.id, limit)
        return await self._searcher.search(current_user(), request.id, request.query, limit)

    async def GetGraph(self, request: pb.GetGraphRequest) -> pb.Graph:
        return await self._read(graph.read, current_user(), request)

    async def RecordRun(self, request: pb.RecordRunRequest) -> Empty:
        await self._write(graph.record, current_user(), request)
        return Empty()

    async def Hold(self, request: pb.HoldRequest) -> Empty:
        await self._write(holds.hold, current_user(), request)
        return Empty()

    async def GetSnapshot(self, request: pb.GetSnapshotRequest) -> pb.Snapshot:
        return await self._read(snapshots.get, current_user(), request.snapshot_id)

    async def Release(self, request: pb.ReleaseRequest) -> Empty:
        return self._forget(await self._write(holds.release, current_user(), request.run_id))

    async def EraseLibrary(self, request: pb.EraseLibraryRequest) -> Empty:
        return self._forget(await self._write(holds.erase_everything, current_user()))

    async def sweep(self) -> None:
        while True:
            try:
                self._forget(await self._write(holds.erase_unclaimed, time.time()))
            except Unavailable as error:
                _log.warning("Unclaimed attachments were not erased this time. %s", error)
            await asyncio.sleep(_SWEEP_SECONDS)

    def _forget(self, changed: Iterable[str]) -> Empty:
        for workspace in changed:
            self._index.forget(workspace)
        return Empty()
