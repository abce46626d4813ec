"""Runs that last only as long as their request: the client has no id to come back with."""

import logging
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from pathlib import PurePosixPath

from ibid.errors import IbidError, TooLarge, WrongState
from ibid.rpc.uploads import chunks
from ibid.v1 import library_pb2, research_pb2
from ibid.v1.run_pb2 import Event, Run
from ibid_gateway.http.exchange import Exchange
from ibid_gateway.http.operations import MOST_FILES
from ibid_gateway.watching import watch

File = tuple[str, bytes]

MOST_TURNS = 100
_log = logging.getLogger(__name__)


class AttendedRun:
    def __init__(self, request: Exchange, run: Run) -> None:
        self.run, self._peers = run, request.peers
        self._has_ended = False
        request.clean_up.push_async_callback(self._cancel_unless_ended)

    async def events(self) -> AsyncGenerator[Event, None]:
        """Ends with `finished`, when `run` is final. Raises if that run has no report."""
        async with aclosing(watch(self._peers, self.run.id)) as log:
            async for event in log:
                if event.HasField("finished"):
                    self.run, self._has_ended = event.finished, True
                    _raise_unless_reported(self.run)
                yield event

    async def _cancel_unless_ended(self) -> None:
        if self._has_ended:
            return
        try:
            await self._peers.orchestrator.CancelRun(research_pb2.CancelRunRequest(id=self.run.id))
        except IbidError as error:
            _log.warning("Run %s lost its client, and was not cancelled: %s", self.run.id, error)


async def start_attended(
    request: Exchange, wanted: research_pb2.CreateRunRequest, files: Sequence[File]
) -> AttendedRun:
    if len(files) > MOST_FILES:
        raise TooLarge(f"A request may bring {MOST_FILES} files.", "Put more in a workspace.")
    library = request.peers.library
    if files:
        made = await library.CreateWorkspace(library_pb2.CreateWorkspaceRequest(attachments=True))
        wanted.attachments = made.id
    try:
        if files:
            await request.unless_dropped(_attach(request, wanted.attachments, files))
        return AttendedRun(request, await request.peers.orchestrator.CreateRun(wanted))
    except Exception:
        if files:
            await library.DeleteWorkspace(library_pb2.DeleteWorkspaceRequest(id=wanted.attachments))
        raise


async def _attach(request: Exchange, workspace: str, files: Sequence[File]) -> None:
    """The report's gaps will name any file that could not be read."""

    async def messages() -> AsyncIterator[library_pb2.AddDocumentsRequest]:
        for file in _named_apart(files):
            for name, data in chunks(*file):
                yield library_pb2.AddDocumentsRequest(id=workspace, file_name=name, data=data)

    async for _ in request.peers.library.AddDocuments(messages()):
        pass


def _named_apart(files: Sequence[File]) -> list[File]:
    """In a workspace, a file would replace another of the same name."""
    named: dict[str, bytes] = {}
    for name, data in files:
        free, copy, suffix = name, 1, PurePosixPath(name).suffix
        while named.get(free, data) != data:
            copy += 1
            free = f"{name.removesuffix(suffix)} ({copy}){suffix}"
        named[free] = data
    return list(named.items())


def _raise_unless_reported(run: Run) -> None:
    if run.state == Run.FAILED:
        raise IbidError.named(run.error.reason)(run.error.message)
    if run.state == Run.CANCELLED:
        raise WrongState(f"Run {run.id} was cancelled.", "Ask again.")
