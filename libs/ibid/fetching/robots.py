"""What each site's robots.txt allows (RFC 9309)."""

import asyncio
import time

import httpx
from protego import Protego

from ibid.cpu import compute
from ibid.fetching.bodies import ACCEPT_ENCODING, read_at_most

_MOST_BYTES = 500 << 10
_MOST_SITES = 500
_MOST_REDIRECTS = 5
_KEEP_SECONDS = 3600


class Robots:
    """Asks each site once, however many of its pages are wanted at the same time."""

    def __init__(self, client: httpx.AsyncClient, seconds: float) -> None:
        self._client, self._seconds = client, seconds
        self._sites: dict[httpx.URL, tuple[float, asyncio.Task[Protego]]] = {}

    async def rules(self, page: httpx.URL) -> Protego:
        """Raises if the site cannot say, which the standard takes as a no."""
        address = page.copy_with(raw_path=b"/robots.txt", fragment=None)
        expires, asking = self._sites.pop(address, (0, None))
        if not asking or expires < time.monotonic() or (asking.done() and asking.exception()):
            expires = time.monotonic() + _KEEP_SECONDS
            asking = asyncio.create_task(self._ask(address))
            # Everyone may have stopped waiting by the time it fails.
            asking.add_done_callback(lambda task: task.cancelled() or task.exception())
        self._sites[address] = expires, asking
        if len(self._sites) > _MOST_SITES:
            del self._sites[next(iter(self._sites))]
        return await asyncio.shield(asking)

    def close(self) -> None:
        for _, asking in self._sites.values():
            asking.cancel()

    async def _ask(self, address: httpx.URL) -> Protego:
        async with asyncio.timeout(self._seconds):
            # httpx can follow redirects, but reads the body of each without a limit.
            for _ in range(_MOST_REDIRECTS + 1):
                async with self._client.stream("GET", address, headers=ACCEPT_ENCODING) as reply:
                    if reply.is_server_error:
                        reply.raise_for_status()
                    if reply.is_success:
                        text = (await read_at_most(reply, _MOST_BYTES)).decode(
                            "utf-8-sig", "ignore"
                        )
                        return await compute(Protego.parse, text)
                    if not reply.next_request:
                        break
                    address = reply.next_request.url
        return Protego.parse("")
