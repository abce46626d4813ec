"""The retrieval service."""

import asyncio
import logging
import warnings
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractContextManager, aclosing, asynccontextmanager

from google.protobuf.empty_pb2 import Empty

from ibid import local_models
from ibid.cpu import compute
from ibid.errors import InvalidInput
from ibid.fetching import Fetcher, trusting_client
from ibid.rpc.context import current_user
from ibid.runtime import Runtime
from ibid.v1 import retrieval_pb2 as pb
from ibid.v1.evidence_pb2 import Evidence, Scope, Unopened
from ibid.v1.probe_pb2 import Probes
from ibid_services.retrieval.backends import chosen_backends
from ibid_services.retrieval.browsing import Browsing
from ibid_services.retrieval.cache import Cache, prefix_for
from ibid_services.retrieval.extraction import load_extractor
from ibid_services.retrieval.gathering import gather
from ibid_services.retrieval.reading import Reader
from ibid_services.retrieval.searching import Searcher
from ibid_services.retrieval.sessions import Session, Sessions

_DEFAULT_WORDS, _MOST_WORDS = 1500, 50_000
_DEFAULT_PAGES, _MOST_PAGES = 5, 50
_MOST_QUERIES, _MOST_ADDRESSES = 50, 200
_PAGES_PER_QUERY = 3
# They log whole addresses, which hold users' queries and, for OpenAlex, the key.
_TALKATIVE = ("httpx", "httpcore", "ddgs", "primp", "trafilatura", "htmldate")


class RetrievalServicer:
    def __init__(self, runtime: Runtime, searcher: Searcher, reader: Reader) -> None:
        self._runtime, self._searcher, self._reader = runtime, searcher, reader
        self.sessions = Sessions()

    async def Gather(self, request: pb.GatherRequest) -> Evidence:
        if not (request.question.strip() and request.scope.run_id):
            raise InvalidInput("There is nothing to gather for.", "Give a question and a run.")
        _require_at_most(_MOST_ADDRESSES, [*request.urls, *request.scope.filter.urls], "addresses")
        request.queries[:] = _queries(request.queries)
        request.words = min(request.words if request.words > 0 else _DEFAULT_WORDS, _MOST_WORDS)
        request.pages = min(request.pages if request.pages > 0 else _DEFAULT_PAGES, _MOST_PAGES)
        if self._runtime.one_shot and request.scope.web:
            self._runtime.spawn(compute(load_extractor))  # while the search is under way
        with self._session(request.scope) as session:
            return await gather(request, session)

    async def ReadPages(self, request: pb.ReadPagesRequest) -> pb.ReadPagesResponse:
        _require_at_most(_MOST_ADDRESSES, list(request.urls), "addresses")
        queries, response = _queries(request.queries), pb.ReadPagesResponse()
        with self._session(Scope(web=True, time_sensitive=True)) as session:
            given = Browsing(session, request.urls)
            searches = await asyncio.gather(*(_first_results(session, q) for q in queries))
            for url, opening in given.given.items():
                if isinstance(page := await opening.task, Unopened):
                    response.unopened.add(name=url, reason=page.reason)
                else:
                    response.pages.append(page.snapshot())
                    response.pages[-1].source.url = url
            found = {page: None for search in searches for page in search.found_pages()}
            response.pages.extend(p.snapshot() for p in found if p not in given.given_pages())
            response.unopened.extend(page for search in searches for page in search.unopened())
            response.searches.extend(made for search in searches for made in search.searches)
        return response

    async def ProbeSearch(self, request: pb.ProbeSearchRequest) -> Probes:
        probing = (self._searcher.probe(b, request.live) for b in self._searcher.backends)
        return Probes(probes=await asyncio.gather(*probing))

    async def ForgetSearches(self, request: pb.ForgetSearchesRequest) -> Empty:
        await self.sessions.forget(current_user())
        await self._runtime.shared.forget(prefix_for(current_user()))
        return Empty()

    def _session(self, scope: Scope) -> AbstractContextManager[Session]:
        cache = Cache(self._runtime.shared, current_user(), scope)
        return self.sessions.join(Session(self._searcher, self._reader, self._runtime.peers, cache))


async def _first_results(session: Session, query: str) -> Browsing:
    browsing = Browsing(session, [])
    await browsing.search([query], scholarly=False, images=False)
    await browsing.read(_PAGES_PER_QUERY)
    return browsing


def _queries(given: Iterable[str]) -> list[str]:
    queries = list(dict.fromkeys(" ".join(query.split()) for query in given if query.strip()))
    _require_at_most(_MOST_QUERIES, queries, "queries")
    return queries


def _require_at_most(limit: int, items: list[str], what: str) -> None:
    if len(items) > limit:
        raise InvalidInput(f"{len(items)} {what} are too many.", f"Give at most {limit}.")


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator[RetrievalServicer]:
    for library in _TALKATIVE:
        logging.getLogger(library).setLevel(logging.CRITICAL)
    # trafilatura's own downloader, which is not used, misses a package when it is imported.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    settings, shared = runtime.settings, runtime.shared
    async with trusting_client(settings) as http, aclosing(Fetcher(settings, shared)) as fetcher:
        searcher = Searcher(chosen_backends(settings, http), shared)
        servicer = RetrievalServicer(runtime, searcher, Reader(fetcher, runtime.peers))
        if not runtime.one_shot:
            runtime.warm_up(compute(load_extractor))
            runtime.warm_up(local_models.load("reranker"))
        try:
            yield servicer
        finally:
            await servicer.sessions.forget()
