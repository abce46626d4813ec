"""Downloading a page politely, and within limits."""

import asyncio
import hashlib
from dataclasses import dataclass

import httpx

from ibid.errors import WrongState
from ibid.fetching.bodies import ACCEPT_ENCODING, read_at_most
from ibid.fetching.clients import AGENT, guarded_client
from ibid.fetching.guard import Guard, require_http
from ibid.fetching.pacing import Rate, take_turn
from ibid.fetching.robots import Robots
from ibid.settings import Settings
from ibid.shared import SharedState

_MOST_REDIRECTS = 8
_MOST_TEXT_MEGABYTES = 10
_PER_HOST = Rate(4, 1)
_PATIENCE_SECONDS = 25
_HEADERS = {"Accept": "text/html, application/xhtml+xml, application/pdf, */*;q=0.5"}
_HTML = ("text/html", "application/xhtml+xml")


class NotFetched(WrongState):
    reason = "NOT_FETCHED"


@dataclass(frozen=True)
class Download:
    url: httpx.URL  # after redirects
    media_type: str
    data: bytes

    @property
    def is_html(self) -> bool:
        return self.media_type in _HTML and not self.data.startswith(b"%PDF-")


class Fetcher:
    def __init__(self, settings: Settings, shared: SharedState) -> None:
        self._settings, self._shared = settings, shared
        self._client, self._guard = guarded_client(settings), Guard(settings.fetch_allow)
        self._robots = Robots(self._client, settings.fetch_seconds)

    async def get(self, address: str) -> Download:
        """Raises `Refused` or `NotFetched`, with a reason that is fit to show."""
        seconds = self._settings.fetch_seconds
        try:
            async with asyncio.timeout(seconds) as limit:
                return await self._follow(httpx.URL(address), limit)
        except (TimeoutError, httpx.TimeoutException):
            raise NotFetched(f"It did not arrive within {seconds:g} seconds.") from None
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            phrase = httpx.codes.get_reason_phrase(status)
            raise NotFetched(f"The site answered {status} {phrase}".strip() + ".") from None
        except (httpx.InvalidURL, UnicodeError):
            raise NotFetched("This is not a valid address.") from None
        except (httpx.HTTPError, OSError) as error:
            cause = str(error).rstrip(".") or "the connection was lost"
            raise NotFetched(f"It could not be fetched: {cause}.") from None

    async def aclose(self) -> None:
        self._robots.close()
        await self._client.aclose()

    async def _follow(self, url: httpx.URL, limit: asyncio.Timeout) -> Download:
        for _ in range(_MOST_REDIRECTS + 1):
            require_http(url)
            await self._ask_leave(url, limit)
            async with self._client.stream("GET", url, headers=_HEADERS | ACCEPT_ENCODING) as reply:
                if not reply.next_request:
                    return await self._download(reply.raise_for_status())
                url = reply.next_request.url
        raise NotFetched("It redirects without end.")

    async def _ask_leave(self, url: httpx.URL, limit: asyncio.Timeout) -> None:
        rules = await self._robots.rules(url)
        if not rules.can_fetch(str(url), AGENT):
            raise NotFetched("The site's robots.txt does not allow it to be read.")
        if await self._guard.is_own(url.raw_host.decode()):
            return
        delay = rules.crawl_delay(AGENT)
        rate = Rate(1, delay) if delay else _PER_HOST
        # Hashed, so that what is shared among users does not show what one of them read.
        key = f"pace/{hashlib.sha256(url.raw_host).hexdigest()[:32]}"
        # The clock stops in the queue, where a long list of one site's pages spends its time.
        now = asyncio.get_running_loop().time
        left = (limit.when() or 0) - now()
        limit.reschedule(None)
        if not await take_turn(self._shared, key, rate, _PATIENCE_SECONDS):
            raise NotFetched("The site allows no more requests for now.")
        limit.reschedule(now() + left)

    async def _download(self, reply: httpx.Response) -> Download:
        media_type = reply.headers.get("Content-Type", "text/html").split(";")[0].strip().lower()
        if media_type.startswith(("audio/", "video/")):
            raise NotFetched("It is a recording, not a document.")
        megabytes = self._settings.fetch_megabytes
        if media_type in _HTML or media_type.startswith("text/"):
            megabytes = min(megabytes, _MOST_TEXT_MEGABYTES)
        limit = megabytes << 20
        if int(reply.headers.get("Content-Length", 0)) <= limit:
            data = await read_at_most(reply, limit + 1)
            if len(data) <= limit:
                return Download(reply.url, media_type, data)
        raise NotFetched(f"It is larger than {megabytes} MB.")
