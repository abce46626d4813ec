"""One call's searching and reading, which stops at enough and does not wait for the slowest."""

import asyncio
import time
from collections import deque
from collections.abc import Iterable
from itertools import chain, zip_longest

from ibid.v1.evidence_pb2 import Image, Search, Unopened
from ibid_services.retrieval.backends.base import Hit, Query
from ibid_services.retrieval.documents import Document
from ibid_services.retrieval.filters import Filter
from ibid_services.retrieval.searching import Searched
from ibid_services.retrieval.sessions import Opening, Session
from ibid_services.retrieval.sites import page_key

# How much longer the other searches may take, once one has found something.
_SEARCH_GRACE_SECONDS = 2
# Opened beyond what is needed, since some will be slow or refuse.
_SPARE_PAGES = 1
# How much longer the other pages may take, once half are in: this, or half as long again.
_PAGE_GRACE_SECONDS = 0.25
# With less than half in after this long, further results are opened.
_HEDGE_SECONDS = 1.5
# And after this long, the call makes do with what the run has.
_MOST_SECONDS = 5
_MOST_IMAGES = 8
_WEB = ("http://", "https://")


class Browsing:
    def __init__(self, session: Session, given: Iterable[str]) -> None:
        self._session, self._filter = session, Filter.of(session.scope.filter)
        self.given = {url: session.open(Hit(_completed(url))) for url in given}
        self.searches: list[Search] = []
        self.images: list[Image] = []
        self._unread: deque[Hit] = deque()
        self._opened: list[Opening] = []
        # They come with the search, and are too short to count towards enough.
        self._abstracts: list[Opening] = []

    async def search(self, texts: list[str], *, scholarly: bool, images: bool) -> None:
        """Papers are searched for the first query only, since their allowances are small."""
        asked = {
            self._session.search(backends, self._query(text, images and not n)): (text, backends)
            for n, text in enumerate(texts)
            for backends in self._session.searcher.chains(scholarly and not n)
        }
        pending = set(asked)
        while pending and not any(self._settles(search) for search in asked):
            _, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        if pending:
            await asyncio.wait(pending, timeout=_SEARCH_GRACE_SECONDS)
        for search, (text, backends) in asked.items():
            if not search.done():
                problem = "It was slow, and the run went on with what other searches had found."
                late = Search(query=text, backend=backends[0].name, problem=problem)
                late.outcome = Search.FAILED
                self.searches.append(late)
        self._note([search.result() for search in asked if search.done()])

    async def read(self, enough: int) -> None:
        """Returns with every given address settled, and about `enough` other pages read."""
        await self._read_results(enough)
        if awaited := [*self.given.values(), *self._abstracts]:
            await asyncio.wait(awaited)

    async def read_on(self, more: int) -> bool:
        """Waits for the slow pages too, and opens `more`. False if there was nothing left."""
        self._open(more)
        if pending := self._pending():
            await asyncio.wait(pending)
        return bool(pending)

    def given_pages(self) -> list[Document]:
        return [page for page in _settled(self.given.values()) if isinstance(page, Document)]

    def found_pages(self) -> list[Document]:
        return self._admitted([*self._opened, *self._abstracts])

    def unopened(self) -> list[Unopened]:
        openings = dict.fromkeys([*self.given.values(), *self._opened])
        return [page for page in _settled(openings) if isinstance(page, Unopened)]

    def admits(self, page: Document) -> bool:
        """Asked again of the page itself, which may have redirected or have another date."""
        return self._filter.admits(page.source.url, page.source.published)

    async def _read_results(self, enough: int) -> None:
        started = time.monotonic()
        wanted, hedge, deadline = (
            enough + _SPARE_PAGES,
            started + _HEDGE_SECONDS,
            started + _MOST_SECONDS,
        )
        while pending := self._top_up(wanted):
            read, now = len(self._admitted(self._opened)), time.monotonic()
            # The first result is often the one page that matters, so it gets the grace too.
            if now >= deadline or (read >= enough and self._opened[0].done()):
                return
            if 2 * read >= min(enough, read + len(pending)):
                deadline = min(deadline, now + max(_PAGE_GRACE_SECONDS, (now - started) / 2))
            elif now >= hedge:
                if not self._unread:
                    return
                wanted, hedge = wanted + enough - read, deadline
                continue
            wake = min(hedge, deadline) if now < hedge else deadline
            await asyncio.wait(pending, timeout=wake - now, return_when=asyncio.FIRST_COMPLETED)

    def _top_up(self, wanted: int) -> list[Opening]:
        """Opens results until `wanted` are read or on their way, and returns the latter."""
        while self._unread and len(self._admitted(self._opened)) + len(self._pending()) < wanted:
            self._open(1)
        return self._pending()

    def _admitted(self, openings: list[Opening]) -> list[Document]:
        return [p for p in _settled(openings) if isinstance(p, Document) and self.admits(p)]

    def _open(self, count: int) -> None:
        for _ in range(min(count, len(self._unread))):
            self._opened.append(self._session.open(self._unread.popleft()))

    def _pending(self) -> list[Opening]:
        return [opening for opening in self._opened if not opening.done()]

    def _query(self, text: str, images: bool) -> Query:
        limits = vars(self._filter)
        return Query(text, self._session.scope.language, images=images, **limits)

    def _settles(self, search: asyncio.Task[Searched]) -> bool:
        """Abstracts alone are no reason to give up on the web."""
        return search.done() and any(not hit.scholarly for hit in search.result().results.hits)

    def _note(self, searched: list[Searched]) -> None:
        self.searches += [attempt for each in searched for attempt in each.attempts]
        pictures = [picture for each in searched for picture in each.results.pictures]
        shown = [picture for picture in pictures if picture.url.startswith(_WEB)]
        self.images = [Image(**vars(picture)) for picture in shown[:_MOST_IMAGES]]
        hits: dict[str, Hit] = {}
        for hit in chain.from_iterable(zip_longest(*(each.results.hits for each in searched))):
            if hit and hit.url.startswith(_WEB) and self._filter.admits(hit.url, hit.published):
                hits.setdefault(page_key(hit.url), hit)
        for hit in hits.values():
            if hit.scholarly and hit.text:
                self._abstracts.append(self._session.open(hit))
            else:
                self._unread.append(hit)


def _settled(openings: Iterable[Opening]) -> list[Document | Unopened]:
    return [opening.result() for opening in openings if opening.done()]


def _completed(address: str) -> str:
    """People leave out the scheme."""
    address = address.strip()
    return address if "://" in address else f"https://{address}"
