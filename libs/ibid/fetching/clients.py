"""HTTP clients: one behind the guard, and one for the addresses that the operator configured."""

import ssl
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from typing import Any
from urllib.request import getproxies_environment, proxy_bypass

import httpcore
import httpx

from ibid.fetching.guard import Guard, require_http
from ibid.settings import Settings

AGENT = "Ibid"

# The pool looks at every idle connection on each request, so few are kept.
_MOST_IDLE = 16
_SECONDS_PER_SPARE_ADDRESS = 2


def guarded_client(settings: Settings) -> httpx.AsyncClient:
    """Raises `Refused` rather than connect to a private address, whatever led there."""
    return _client(settings, Guard(settings.fetch_allow))


def trusting_client(settings: Settings) -> httpx.AsyncClient:
    return _client(settings, None)


def proxy_for(url: httpx.URL, settings: Settings) -> str | None:
    if settings.fetch_proxy:
        proxy: str | None = settings.fetch_proxy.get_secret_value()
    else:
        proxies = _standard_proxies()
        proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _client(settings: Settings, guard: Guard | None) -> httpx.AsyncClient:
    contact = f" ({settings.contact})" if settings.contact else ""
    return httpx.AsyncClient(
        transport=_Router(settings, guard),
        headers={"User-Agent": f"{AGENT}/{version('ibid-research')}{contact}"},
        # All users share a client, so it must not remember what a site told one of them.
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=settings.fetch_seconds,
    )


class _Router(httpx.AsyncBaseTransport):
    """Sends each request directly or by its proxy."""

    def __init__(self, settings: Settings, guard: Guard | None) -> None:
        self._settings, self._guard = settings, guard
        self._routes: dict[str | None, httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        require_http(request.url)
        proxy = proxy_for(request.url, self._settings)
        if proxy and self._guard:
            # The proxy makes the connection. Behind one, outside names often resolve only there.
            with suppress(OSError):
                await self._guard.addresses(request.url.raw_host.decode())
        if proxy not in self._routes:
            self._routes[proxy] = self._route(proxy)
        return await self._routes[proxy].handle_async_request(request)

    async def aclose(self) -> None:
        for route in self._routes.values():
            await route.aclose()

    def _route(self, proxy: str | None) -> httpx.AsyncHTTPTransport:
        if self._guard and not proxy:
            return _GuardedTransport(self._guard)
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=_MOST_IDLE)
        return httpx.AsyncHTTPTransport(_tls(), limits=limits, proxy=proxy)


class _GuardedTransport(httpx.AsyncHTTPTransport):
    def __init__(self, guard: Guard) -> None:
        super().__init__(_tls())
        # httpx has no parameter for the pool's network back end.
        self._pool = httpcore.AsyncConnectionPool(
            _tls(),
            max_connections=None,
            max_keepalive_connections=_MOST_IDLE,
            keepalive_expiry=5,
            network_backend=_GuardedNetwork(guard),
        )


class _GuardedNetwork(httpcore.AsyncNetworkBackend):
    """Connects to the very address that was checked, so a second DNS answer cannot differ."""

    def __init__(self, guard: Guard) -> None:
        self._guard, self._network = guard, httpcore.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        try:
            *others, last = await self._guard.addresses(host)
        except OSError:
            raise httpcore.ConnectError(f"no host is called {host}") from None
        for address in others:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await self._network.connect_tcp(
                    str(address), port, _SECONDS_PER_SPARE_ADDRESS
                )
        return await self._network.connect_tcp(str(last), port, timeout)


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


@cache
def _standard_proxies() -> dict[str, str]:
    return getproxies_environment()
