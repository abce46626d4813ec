"""Which addresses may be connected to."""

import asyncio
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from ibid.errors import InvalidInput

Address = IPv4Address | IPv6Address

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# `is_global` passes these, on some versions of Python or on all. The last is Azure's host agent.
_SPECIAL = [ip_network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")]


class Refused(InvalidInput):
    """An address that Ibid will not connect to."""

    reason = "ADDRESS_REFUSED"


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        special = address.is_multicast or any(address in network for network in _SPECIAL)
        return address.is_global and not special
    translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
    if carried := address.ipv4_mapped or address.sixtofour or translated:
        return is_public(carried)
    return address in _GLOBAL_UNICAST and address.is_global


def require_http(url: httpx.URL) -> None:
    if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 80) < 1 << 16:
        raise Refused("This is not a web address.", "Give one that begins with http(s)://.")


class Guard:
    """Lets through public addresses, and the hosts and ranges that the operator calls their own."""

    def __init__(self, own: Iterable[str]) -> None:
        self._networks = [ip_network(entry) for entry in own if "/" in entry]
        self._names = {entry for entry in own if "/" not in entry}

    async def addresses(self, host: str) -> list[Address]:
        """Those of a host's addresses that may be used. Raises `OSError` if it has none at all."""
        found = await _resolve(host)
        if host in self._names:
            return found
        if usable := [a for a in found if is_public(a) or self._in_own_range(a)]:
            return usable
        raise Refused(
            f"{host} is a private or local address.",
            "If Ibid should reach it, add it to IBID_FETCH_ALLOW.",
        )

    async def is_own(self, host: str) -> bool:
        if self._networks and host not in self._names:
            with suppress(OSError):
                return any(map(self._in_own_range, await _resolve(host)))
        return host in self._names

    def _in_own_range(self, address: Address) -> bool:
        return any(address in network for network in self._networks)


async def _resolve(host: str) -> list[Address]:
    with suppress(ValueError):
        return [ip_address(host)]
    # As bytes, so that a malformed name is the resolver's `OSError` and not a codec's error.
    found = await asyncio.get_running_loop().getaddrinfo(
        host.encode(), None, type=socket.SOCK_STREAM
    )
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
