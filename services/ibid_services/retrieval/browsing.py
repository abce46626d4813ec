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
# The first result is often the one page that matters, so it has this long in any case.
_FIRST_RESULT_SECONDS = 1.2
# A page is overdue after this long. If all are and less than half are in, others are opened.
_HEDGE_SECONDS = 1.5
# After this long, the call makes do with what the run has.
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
        if first := self._opened[:1]:
            await _wait(first, until=first[0].began + _FIRST_RESULT_SECONDS)
        arrived = [opening for opening in self._opened if opening.arrived]
        await _wait(arrived, until=time.monotonic() + _MOST_SECONDS)
        await _wait([*self.given.values(), *self._abstracts])

    async def read_on(self, more: int) -> None:
        """Opens `more`, and waits for the slow pages too."""
        self._open(more)
        await _wait(self._opened)

    def given_pages(self) -> list[Document]:
        return [page for page in _outcomes(self.given.values()) if isinstance(page, Document)]

    def found_pages(self) -> list[Document]:
        return self._admitted([*self._opened, *self._abstracts])

    def unopened(self) -> list[Unopened]:
        openings = dict.fromkeys([*self.given.values(), *self._opened])
        return [page for page in _outcomes(openings) if isinstance(page, Unopened)]

    def admits(self, page: Document) -> bool:
        """Asked again of the page itself, which may have redirected or have another date."""
        return self._filter.admits(page.source.url, page.source.published)

    async def _read_results(self, enough: int) -> None:
        started = time.monotonic()
        wanted, deadline = enough + _SPARE_PAGES, started + _MOST_SECONDS
        while True:
            in_hand, awaited = self._top_up(wanted)
            now = time.monotonic()
            if in_hand >= enough or not awaited or now >= deadline:
                return
            overdue = max(opening.began for opening in awaited) + _HEDGE_SECONDS
            if 2 * in_hand >= enough:
                deadline = min(deadline, now + max(_PAGE_GRACE_SECONDS, (now - started) / 2))
            if now < overdue:
                await _wait(self._pending(), min(overdue, deadline), asyncio.FIRST_COMPLETED)
            elif self._unread and 2 * in_hand < enough:
                wanted += enough - in_hand
            else:
                return

    def _top_up(self, wanted: int) -> tuple[int, list[Opening]]:
        """Opens results until `wanted` are in hand or awaited. Returns how many, and which."""
        while True:
            pending = self._pending()
            count = len(self._admitted(self._opened)) + len(pending)
            if count >= wanted or not self._unread:
                awaited = [opening for opening in pending if not opening.arrived]
                return count - len(awaited), awaited
            self._open(wanted - count)

    def _admitted(self, openings: list[Opening]) -> list[Document]:
        return [p for p in _outcomes(openings) if isinstance(p, Document) and self.admits(p)]

    def _open(self, count: int) -> None:
        for _ in range(min(count, len(self._unread))):
            self._opened.append(self._session.open(self._unread.popleft()))

    def _pending(self) -> list[Opening]:
        return [opening for opening in self._opened if not opening.task.done()]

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


def _outcomes(openings: Iterable[Opening]) -> list[Document | Unopened | None]:
    return [opening.outcome for opening in openings]


async def _wait(
    openings: list[Opening], until: float | None = None, when: str = asyncio.ALL_COMPLETED
) -> None:
    if openings:
        timeout = until and max(0, until - time.monotonic())
        await asyncio.wait([o.task for o in openings], timeout=timeout, return_when=when)


def _completed(address: str) -> str:
    """People leave out the scheme."""
    address = address.strip()
    return address if "://" in address else f"https://{address}"
