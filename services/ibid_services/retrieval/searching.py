"""Asking the back ends: in turn, within their limits, and with every outcome reported."""

import asyncio
import logging
import time
from dataclasses import dataclass, field

import httpx

from ibid.fetching import Refused
from ibid.fetching.pacing import take_turn
from ibid.shared import SharedState
from ibid.v1.evidence_pb2 import Search
from ibid.v1.probe_pb2 import Probe
from ibid_services.retrieval.backends.base import (
    Backend,
    Blocked,
    Covers,
    MaybeBlocked,
    Query,
    Results,
    SearchError,
)
from ibid_services.retrieval.cache import Cache

_SEARCH_SECONDS = 12
# How long to wait for a turn: briefly if there is somewhere else to go.
_PATIENCE_SECONDS = 2
_LAST_RESORT_SECONDS = 20
_PROBE = Query("solar energy", "en")

_log = logging.getLogger(__name__)


@dataclass
class Searched:
    attempts: list[Search] = field(default_factory=list)
    results: Results = field(default_factory=lambda: Results([]))


class Searcher:
    def __init__(self, backends: list[Backend], shared: SharedState) -> None:
        self.backends, self._shared = backends, shared
        self._open = {backend: asyncio.Semaphore(backend.at_once) for backend in backends}

    def chains(self, scholarly: bool) -> list[tuple[Backend, ...]]:
        """Chains are asked side by side; within one, each back end stands in for the one before."""
        general = tuple(b for b in self.backends if b.covers is not Covers.PAPERS)
        papers: list[tuple[Backend, ...]] = [(b,) for b in self.backends if b not in general]
        if not general:
            return papers
        return [general, *papers] if scholarly else [general]

    async def search(self, chain: tuple[Backend, ...], query: Query, cache: Cache) -> Searched:
        searched, doubtful = Searched(), []
        for place, backend in enumerate(chain):
            attempt = Search(query=query.text, backend=backend.name)
            searched.attempts.append(attempt)
            name = f"{backend.name} {query}"
            try:
                cached = await cache.get(Results, name)
                results = cached or await self._ask(backend, query, _patience(chain[place:]))
            except SearchError as error:
                attempt.outcome, attempt.problem = error.outcome, str(error)
                doubtful += [attempt] if isinstance(error, MaybeBlocked) else []
                continue
            attempt.outcome = Search.FOUND if results.hits else Search.NOTHING_FOUND
            attempt.results, attempt.cached = len(results.hits), bool(cached)
            if results.hits:
                searched.results = results
                if not cached:
                    await cache.put(name, results)
                break
            if backend.covers is Covers.WEB:
                for confirmed in doubtful:
                    confirmed.outcome, confirmed.problem = Search.NOTHING_FOUND, ""
                break
        return searched

    async def probe(self, backend: Backend, live: bool) -> Probe:
        """A live probe ignores a rest, and ends it, so that a new key takes effect at once."""
        try:
            if not live:
                await self._require_rested(backend)
                return Probe(name=backend.name)
            await self._shared.forget(_rest_key(backend))
            started = time.monotonic()
            found = len((await self._ask(backend, _PROBE, _LAST_RESORT_SECONDS)).hits)
        except SearchError as error:
            return Probe(name=backend.name, problem=str(error))
        if not found:
            problem = f"It found nothing for “{_PROBE.text}”. Check its address and set-up."
            return Probe(name=backend.name, problem=problem)
        detail = f"{found} results in {time.monotonic() - started:.1f} s"
        return Probe(name=backend.name, detail=detail)

    async def _ask(self, backend: Backend, query: Query, patience: float) -> Results:
        await self._require_rested(backend)
        key = f"search/pace/{backend.name}"
        if backend.rate and not await take_turn(self._shared, key, backend.rate, patience):
            raise Blocked(f"{backend.name} allows no more searches just now. Try again shortly.")
        try:
            return await _tamed(backend, query, self._open[backend])
        except SearchError as error:
            if error.rest:
                note = Search(outcome=error.outcome, problem=str(error)).SerializeToString()
                await self._shared.set(_rest_key(backend), note, error.rest)
            raise

    async def _require_rested(self, backend: Backend) -> None:
        if note := await self._shared.get(_rest_key(backend)):
            raise _Resting(Search.FromString(note))


class _Resting(SearchError):
    """What a back end last said, repeated without asking it again."""

    def __init__(self, last: Search) -> None:
        super().__init__(last.problem)
        self.outcome = last.outcome


async def _tamed(backend: Backend, query: Query, slots: asyncio.Semaphore) -> Results:
    """Fails only with `SearchError`, whatever the back end or its plug-in does."""
    name, check = backend.name, f"Check {backend.needs or 'the network'}, or add another back end."
    try:
        async with asyncio.timeout(_SEARCH_SECONDS), slots:
            return await backend.search(query)
    except SearchError:
        raise
    except (TimeoutError, httpx.TimeoutException):
        raise SearchError(f"{name} did not answer in time. {check}") from None
    except (httpx.HTTPError, Refused):
        raise SearchError(f"{name} could not be reached. {check}") from None
    except Exception as error:
        _log.warning("Search with %s raised %s", name, type(error).__name__)
        raise SearchError(f"{name} sent a reply that Ibid cannot read. {check}") from None


def _patience(remaining: tuple[Backend, ...]) -> float:
    last_resort = remaining[0].covers is not Covers.PAPERS and not any(
        backend.covers is Covers.WEB for backend in remaining[1:]
    )
    return _LAST_RESORT_SECONDS if last_resort else _PATIENCE_SECONDS


def _rest_key(backend: Backend) -> str:
    return f"search/rest/{backend.name}/"
