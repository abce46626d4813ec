"""From an address to the text that it holds."""

import asyncio
from collections.abc import AsyncIterator, Callable
from pathlib import PurePosixPath

from ibid.cpu import compute
from ibid.fetching import Download, Fetcher
from ibid.rpc.peers import Peers
from ibid.rpc.uploads import chunks
from ibid.text.passages import Block
from ibid.v1.file_parse_pb2 import ParseRequest
from ibid_services.retrieval.backends.base import Hit
from ibid_services.retrieval.boilerplate import evidence_in
from ibid_services.retrieval.cache import Cache
from ibid_services.retrieval.documents import Fetched
from ibid_services.retrieval.extraction import Article, from_html, from_text
from ibid_services.retrieval.sites import page_key

# Bounds the memory that downloads take, whatever the number of runs.
_MOST_AT_ONCE = 128
_PARSE_SECONDS = 120


class Reader:
    def __init__(self, fetcher: Fetcher, peers: Peers) -> None:
        self._fetcher, self._peers = fetcher, peers
        self._slots = asyncio.Semaphore(_MOST_AT_ONCE)

    async def read(self, hit: Hit, cache: Cache, on_arrival: Callable[[], None]) -> Fetched:
        """Raises an `IbidError` that says why the page cannot be used."""
        if hit.text:
            on_arrival()
            return Fetched(hit.url, await compute(lambda: evidence_in(from_text(hit.text))))
        if cached := await cache.get(Fetched, page_key(hit.url)):
            on_arrival()
            return cached
        async with self._slots:
            download = await self._fetcher.get(hit.url)
            on_arrival()
            if download.is_html:
                article = await compute(from_html, download.data, str(download.url))
            else:
                article = await self._parsed(download)
        article = await compute(evidence_in, article)
        fetched = Fetched(str(download.url.copy_with(userinfo=b"", fragment=None)), article)
        await cache.put(page_key(hit.url), fetched)
        return fetched

    async def _parsed(self, download: Download) -> Article:
        async def requests() -> AsyncIterator[ParseRequest]:
            name = PurePosixPath(download.url.path).name or "download"
            for file_name, data in chunks(name, download.data):
                yield ParseRequest(file_name=file_name, data=data)

        replies = self._peers.file_parse.Parse(requests(), timeout=_PARSE_SECONDS)
        parts = [part async for part in replies]
        blocks = [Block(b.text, b.page, b.heading) for part in parts for b in part.blocks]
        return Article(blocks, parts[0].title, parts[0].published)
