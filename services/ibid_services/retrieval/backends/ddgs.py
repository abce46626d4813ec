"""The ddgs library, which reads public search engines' result pages and needs no key."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx

from ibid.fetching.clients import proxy_for
from ibid.fetching.pacing import Rate
from ibid_services.retrieval.backends.base import (
    Backend,
    Hit,
    MaybeBlocked,
    Query,
    Results,
    SearchError,
)

# Its `auto` asks two encyclopedias first, and often stops there.
_ENGINES = "duckduckgo,startpage,yahoo"
_REMEDY = "Wait, or set SEARXNG_URL, TAVILY_API_KEY, SERPER_API_KEY or BRAVE_API_KEY."


class Ddgs(Backend):
    # The engines publish no limit. This one lets a run's searches through in a few seconds.
    name, rate, at_once = "ddgs", Rate(4, 2), 4
    # It blocks on the network, so it stays out of the threads meant for computing.
    _threads = ThreadPoolExecutor(at_once, "ddgs")

    async def search(self, query: Query) -> Results:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._search, query)

    def _search(self, query: Query) -> Results:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException

        recency = query.recency()
        proxy = proxy_for(httpx.URL("https://duckduckgo.com"), self.settings)
        try:
            found = DDGS(proxy).text(
                query.with_operators(), backend=_ENGINES, timelimit=recency and recency[0]
            )
        except DDGSException as error:
            if "no results" in str(error).lower():
                raise MaybeBlocked(
                    f"ddgs returned nothing, as it also does when it is blocked. {_REMEDY}"
                ) from None
            raise SearchError(f"ddgs could not reach a search engine. {_REMEDY}") from None
        return Results([Hit(hit["href"], hit["title"]) for hit in found])
