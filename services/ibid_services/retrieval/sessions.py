"""What the calls of one run share: each search, page and snapshot is dealt with once."""

import asyncio
import logging
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ibid.cpu import compute
from ibid.errors import IbidError
from ibid.rpc.context import Caller, calling_as
from ibid.rpc.peers import Peers
from ibid.v1.evidence_pb2 import Scope, Unopened
from ibid.v1.library_pb2 import HoldRequest
from ibid_services.retrieval.backends.base import Backend, Hit, Query
from ibid_services.retrieval.cache import Cache
from ibid_services.retrieval.documents import Document, page_document
from ibid_services.retrieval.reading import Reader
from ibid_services.retrieval.relevance import Proofs
from ibid_services.retrieval.searching import Searched, Searcher
from ibid_services.retrieval.sites import page_key

T = TypeVar("T")

_IDLE_SECONDS = 45
_MOST_IDLE = 24
# A long run keeps only its latest pages. They take some five times their text in memory.
_MOST_PAGES = 60
_MOST_CHARACTERS = 3_000_000

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Opening:
    """A page from the moment that it is first asked for."""

    task: asyncio.Task[Document | Unopened] = field(init=False)
    began: float = field(default_factory=time.monotonic)
    # Whether its bytes are here, so that what remains is Ibid's own work.
    arrived: bool = False

    @property
    def outcome(self) -> Document | Unopened | None:
        return self.task.result() if self.task.done() else None

    def arrive(self) -> None:
        self.arrived = True


@dataclass(eq=False)
class Session:
    """Its work belongs to no one call, and goes on when the call that began it has returned."""

    searcher: Searcher
    reader: Reader
    peers: Peers
    cache: Cache
    # Which focus each passage was first returned for, by its snapshot and offset.
    taken: dict[tuple[str, int], str] = field(default_factory=dict)
    proofs: Proofs = field(default_factory=dict)
    _searches: dict[tuple[object, Query], asyncio.Task[Searched]] = field(default_factory=dict)
    _pages: dict[str, Opening] = field(default_factory=dict)
    _holds: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    _tasks: set[asyncio.Task[Any]] = field(default_factory=set)

    @property
    def scope(self) -> Scope:
        return self.cache.scope

    def search(self, chain: tuple[Backend, ...], query: Query) -> asyncio.Task[Searched]:
        earlier = self._searches.get((chain, query))
        if not earlier or (earlier.done() and not _worked(earlier)):
            self._searches[chain, query] = self._own(self.searcher.search(chain, query, self.cache))
        return self._searches[chain, query]

    def open(self, hit: Hit) -> Opening:
        key = page_key(hit.url)
        opening = self._pages.pop(key, None)  # so that it becomes the latest
        if not opening:
            opening = Opening()
            opening.task = self._own(self._open(hit, opening))
        self._pages[key] = opening
        return opening

    def pages(self) -> list[Document]:
        """What has been read so far, latest first. Whatever is past the bounds is forgotten."""
        pages: list[Document] = []
        characters = 0
        for key, opening in reversed(list(self._pages.items())):
            if isinstance(page := opening.outcome, Document):
                if len(pages) < _MOST_PAGES and characters < _MOST_CHARACTERS:
                    pages.append(page)
                    characters += len(page.text)
                else:
                    del self._pages[key]
        return pages

    async def hold(self, documents: list[Document]) -> None:
        """Returns once the library keeps these for the run."""
        by_id = {document.source.snapshot_id: document for document in documents}
        if new := {name: d for name, d in by_id.items() if name not in self._holds}:
            self._holds |= dict.fromkeys(new, self._own(self._hold(new)))
        for holding in {self._holds[name] for name in by_id}:
            await asyncio.shield(holding)

    def close(self) -> list[asyncio.Task[Any]]:
        for task in self._tasks:
            task.cancel()
        return list(self._tasks)

    async def _open(self, hit: Hit, opening: Opening) -> Document | Unopened:
        try:
            fetched = await self.reader.read(hit, self.cache, opening.arrive)
            return await compute(page_document, fetched, hit, self.scope.language)
        except IbidError as error:
            return Unopened(name=hit.url, reason=str(error))
        except Exception as error:  # anyone can write a page, and it must cost only itself
            _log.warning("Reading a page raised %s", type(error).__name__)
            return Unopened(name=hit.url, reason="Its text could not be extracted.")

    async def _hold(self, documents: dict[str, Document]) -> None:
        request = HoldRequest(
            run_id=self.scope.run_id,
            snapshots=[document.snapshot() for document in documents.values() if document.text],
            snapshot_ids=[name for name, document in documents.items() if not document.text],
        )
        try:
            await self.peers.library.Hold(request, timeout=60)
        except IbidError:
            for name in documents:
                del self._holds[name]
            raise

    def _own(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        with calling_as(Caller(self.cache.user)):
            task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


def _worked(search: asyncio.Task[Searched]) -> bool:
    return not search.exception() and not search.result().attempts[-1].problem


class Sessions:
    """Keeps each run's session while calls use it, and for a short while after."""

    def __init__(self) -> None:
        self._sessions: dict[tuple[str, bytes], Session] = {}
        self._calls: dict[Session, int] = {}
        self._idle: dict[tuple[str, bytes], asyncio.TimerHandle] = {}

    @contextmanager
    def join(self, fresh: Session) -> Iterator[Session]:
        """The session of the same user and scope if there is one, and otherwise `fresh`."""
        key = fresh.cache.user, fresh.scope.SerializeToString(deterministic=True)
        session = self._sessions.setdefault(key, fresh) if fresh.scope.run_id else fresh
        if timer := self._idle.pop(key, None):
            timer.cancel()
        self._calls[session] = self._calls.get(session, 0) + 1
        try:
            yield session
        finally:
            self._calls[session] -= 1
            if not self._calls[session]:
                del self._calls[session]
                self._rest(key, session)

    async def forget(self, user: str | None = None) -> None:
        """One user's sessions, or everyone's. One that is in use ends with its last call."""
        keys = [key for key in self._sessions if user in (None, key[0])]
        stopping = [task for key in keys for task in self._drop(key)]
        await asyncio.gather(*stopping, return_exceptions=True)

    def _rest(self, key: tuple[str, bytes], session: Session) -> None:
        if self._sessions.get(key) is not session:
            session.close()
            return
        self._idle[key] = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._drop, key)
        if len(self._idle) > _MOST_IDLE:
            self._drop(next(iter(self._idle)))

    def _drop(self, key: tuple[str, bytes]) -> list[asyncio.Task[Any]]:
        session = self._sessions.pop(key)
        if timer := self._idle.pop(key, None):
            timer.cancel()
        return [] if session in self._calls else session.close()
