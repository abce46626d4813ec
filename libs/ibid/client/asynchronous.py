"""The client. The blocking one runs this same code."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self, Unpack

from ibid.client.connection import PAUSE_SECONDS, Connection
from ibid.client.files import PathLike, Paths, find_files
from ibid.client.options import RunOptions, run_request
from ibid.client.uploading import parse, upload
from ibid.errors import IbidError, InvalidInput, NotFound, Unavailable, UnreadableFile
from ibid.v1 import (
    accounts_pb2_grpc,
    fact_check_pb2_grpc,
    file_parse_pb2_grpc,
    library_pb2,
    library_pb2_grpc,
    research_pb2,
    research_pb2_grpc,
)
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.fact_check_pb2 import AuditRequest, AuditResponse, CheckRequest
from ibid.v1.library_pb2 import Document, Snapshot, Workspace
from ibid.v1.plan_pb2 import Plan
from ibid.v1.report_pb2 import Claim
from ibid.v1.run_pb2 import Event, Run

_CANCEL_SECONDS = 5


class AsyncClient:
    """Calls an Ibid server.

    `address` is `host:port`, `https://host:port` for TLS, or one of those for each service. An
    address or key that is left out comes from the settings, else from the data folder. `tls_ca`
    names PEM roots to trust in place of the system's, and turns TLS on. A server that goes away is
    waited for, for `patience` seconds.
    """

    def __init__(
        self,
        address: str | Mapping[str, str] | None = None,
        key: str | None = None,
        *,
        tls_ca: PathLike | None = None,
        patience: float = 60,
    ) -> None:
        if address is None or key is None:
            from ibid.client.discovery import default_address, default_key
            from ibid.settings import load_settings

            settings = load_settings()
            address = address or default_address(settings)
            key, tls_ca = key or default_key(settings, address), tls_ca or settings.tls_ca
        self._connection = Connection(address, key, Path(tls_ca) if tls_ca else None, patience)
        self._retry = self._connection.retry

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._connection.close()

    # Runs

    async def ask(self, question: str, *, files: Paths = (), **options: Unpack[RunOptions]) -> Run:
        """Researches a question, and returns the ended run with its `report`.

        Raises if the run fails. Interrupting it cancels the run.
        """
        async with self.running(question, files=files, **options) as run:
            ended = await self.wait(run.id)
        if ended.state == Run.FAILED:
            raise IbidError.named(ended.error.reason)(ended.error.message)
        return ended

    async def start(
        self, question: str, *, files: Paths = (), **options: Unpack[RunOptions]
    ) -> Run:
        """Starts a run and returns at once. The run outlives this client."""
        return await self._create(await self._request(question, files, options))

    @asynccontextmanager
    async def running(
        self, question: str, *, files: Paths = (), **options: Unpack[RunOptions]
    ) -> AsyncIterator[Run]:
        """Starts a run, and cancels it if the block is interrupted or raises."""
        request = await self._request(question, files, options)
        # Shielded: a run that was accepted can only be cancelled once its id has come back.
        creating = asyncio.create_task(self._create(request))
        try:
            yield await asyncio.shield(creating)
        except BaseException as cause:
            await self._abandon(creating, cause)
            raise

    async def events(self, run_id: str, after: int = 0) -> AsyncGenerator[Event, None]:
        """Each event once and in order, until the run ends, across any broken connection."""
        while True:
            request = research_pb2.WatchRunRequest(id=run_id, after_sequence=after)
            try:
                watching: Any = self.research.WatchRun(request)
                async with aclosing(watching) as events:
                    async for event in events:
                        after = event.sequence
                        self._connection.has_answered = True
                        yield event
                return
            except Unavailable:
                await asyncio.sleep(PAUSE_SECONDS)
                await self.run(run_id)  # returns once the server is back

    async def wait(self, run_id: str) -> Run:
        """The run, once it has ended."""
        async for _ in self.events(run_id):
            pass
        return await self.run(run_id)

    async def run(self, run_id: str) -> Run:
        return await self._retry(self.research.GetRun, research_pb2.GetRunRequest(id=run_id))

    def runs(self, query: str = "") -> AsyncGenerator[Run, None]:
        """Newest first, without their reports. `query` is text that the question must hold."""
        return self.pages(self.research.ListRuns, research_pb2.ListRunsRequest(query=query), "runs")

    async def steer(self, run_id: str, text: str) -> Run:
        return await self._send(id=run_id, action="STEER", text=text)

    async def proceed(self, run_id: str, text: str = "", plan: Plan | None = None) -> Run:
        """Ends a review, with any edits in words or as a plan."""
        return await self._send(id=run_id, action="CONTINUE", text=text, plan=plan)

    async def finish(self, run_id: str) -> Run:
        """Has the run stop researching, and write from what it has."""
        return await self._send(id=run_id, action="FINISH")

    async def cancel(self, run_id: str) -> Run:
        return await self._retry(self.research.CancelRun, research_pb2.CancelRunRequest(id=run_id))

    async def delete(self, run_id: str) -> None:
        await self.research.DeleteRun(research_pb2.DeleteRunRequest(id=run_id))

    async def export(self, run_id: str, format: str = "md") -> bytes:
        """The report as `md`, `txt`, `html`, `pdf`, `docx`, `csv` or `json`."""
        request = research_pb2.ExportRunRequest(id=run_id, format=format)
        return (await self._retry(self.research.ExportRun, request)).content

    async def source(self, run_id: str, number: int) -> Snapshot:
        """The text that a citation's offsets refer to."""
        request = research_pb2.GetSourceRequest(id=run_id, number=number)
        return await self._retry(self.research.GetSource, request)

    # Files and workspaces

    async def attach(
        self, files: Paths, on_document: Callable[[Document], object] | None = None
    ) -> str:
        """Uploads files for one run, and returns its `attachments`. Raises if none is readable."""
        request = library_pb2.CreateWorkspaceRequest(attachments=True)
        workspace = await self._retry(self.library.CreateWorkspace, request)
        documents = await self.add_files(workspace.id, files, on_document)
        if all(document.status == document.UNREADABLE for document in documents):
            await self.delete_workspace(workspace.id)
            raise UnreadableFile(
                "No file could be read.", documents[0].problem if documents else ""
            )
        return workspace.id

    async def create_workspace(self, name: str) -> Workspace:
        return await self.library.CreateWorkspace(library_pb2.CreateWorkspaceRequest(name=name))

    async def workspace(self, name: str) -> Workspace:
        request = library_pb2.ListWorkspacesRequest(name=name)
        found = (await self._retry(self.library.ListWorkspaces, request)).workspaces
        if not (name and found):
            raise NotFound(
                f"There is no workspace called “{name}”.", "`ibid workspaces list` names them."
            )
        return found[0]

    def workspaces(self) -> AsyncGenerator[Workspace, None]:
        request = library_pb2.ListWorkspacesRequest()
        return self.pages(self.library.ListWorkspaces, request, "workspaces")

    async def delete_workspace(self, workspace_id: str) -> None:
        await self.library.DeleteWorkspace(library_pb2.DeleteWorkspaceRequest(id=workspace_id))

    async def add_files(
        self,
        workspace_id: str,
        files: Paths,
        on_document: Callable[[Document], object] | None = None,
    ) -> list[Document]:
        """Uploads files and folders, and returns a status for each file once it is searchable."""
        documents = []
        async for document in upload(self.library, workspace_id, find_files(files)):
            documents.append(document)
            if on_document:
                on_document(document)
        return documents

    def documents(self, workspace_id: str) -> AsyncGenerator[Document, None]:
        request = library_pb2.ListDocumentsRequest(id=workspace_id)
        return self.pages(self.library.ListDocuments, request, "documents")

    async def delete_document(self, workspace_id: str, document_id: str) -> None:
        request = library_pb2.DeleteDocumentRequest(id=workspace_id, document_id=document_id)
        await self.library.DeleteDocument(request)

    async def search(self, workspace_id: str, query: str, limit: int = 10) -> list[Passage]:
        request = library_pb2.SearchWorkspaceRequest(id=workspace_id, query=query, limit=limit)
        return list((await self._retry(self.library.SearchWorkspace, request)).passages)

    # Checking

    async def check(self, claim: str, evidence: str) -> Claim:
        """Whether this evidence supports this sentence."""
        request = CheckRequest(items=[CheckRequest.Item(claim=claim, evidence=evidence)])
        return (await self._retry(self.fact_check.Check, request)).results[0]

    async def verify(self, claim: str) -> AuditResponse:
        """Researches one claim on the web. See the reply's `finding`."""
        return await self.fact_check.Audit(AuditRequest(claim=claim))

    async def audit(self, path: PathLike) -> AuditResponse:
        """Fetches what someone else's report cites, and judges each of its sentences."""
        file, *others = find_files(path)
        if others:
            raise InvalidInput(f"{path} is a folder.", "Name one report.")
        blocks, warnings = await parse(self.file_parse, file)
        audit = await self.fact_check.Audit(AuditRequest(blocks=blocks))
        audit.report.gaps.extend(warnings)
        return audit

    # The rest of the API

    @cached_property
    def research(self) -> research_pb2_grpc.ResearchServiceAsyncStub:
        return research_pb2_grpc.ResearchServiceStub(self._connection.channel("orchestrator"))

    @cached_property
    def library(self) -> library_pb2_grpc.LibraryServiceAsyncStub:
        return library_pb2_grpc.LibraryServiceStub(self._connection.channel("library"))

    @cached_property
    def fact_check(self) -> fact_check_pb2_grpc.FactCheckServiceAsyncStub:
        return fact_check_pb2_grpc.FactCheckServiceStub(self._connection.channel("fact_check"))

    @cached_property
    def file_parse(self) -> file_parse_pb2_grpc.FileParseServiceAsyncStub:
        return file_parse_pb2_grpc.FileParseServiceStub(self._connection.channel("file_parse"))

    @cached_property
    def accounts(self) -> accounts_pb2_grpc.AccountsServiceAsyncStub:
        return accounts_pb2_grpc.AccountsServiceStub(self._connection.channel("accounts"))

    async def pages(self, method: Any, request: Any, field: str) -> AsyncGenerator[Any, None]:
        """Every item of a List method, page after page."""
        while True:
            page = await self._retry(method, request)
            for item in getattr(page, field):
                yield item
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def _request(
        self, question: str, files: Paths, options: RunOptions
    ) -> research_pb2.CreateRunRequest:
        request = run_request(question, options)
        if files:
            request.attachments = await self.attach(files)
        return request

    async def _create(self, request: research_pb2.CreateRunRequest) -> Run:
        return await self._retry(self.research.CreateRun, request)

    async def _abandon(self, creating: asyncio.Task[Run], cause: BaseException) -> None:
        run = None
        with suppress(IbidError, TimeoutError):
            async with asyncio.timeout(_CANCEL_SECONDS):
                run = await creating
                ended = await self.cancel(run.id)
                cause.add_note(f"Run {run.id} is {Run.State.Name(ended.state).lower()}.")
                return
        if run:
            cause.add_note(
                f"Run {run.id} may still be going: `ibid runs cancel {run.id}` stops it."
            )

    async def _send(self, **fields: Any) -> Run:
        return await self.research.SendInput(research_pb2.SendInputRequest(**fields))
