"""Channels to the public services, and patience with a server that is briefly away."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import TypeVar, cast

import grpc
from opentelemetry import propagate, trace

from ibid.errors import BadSetting, Unavailable
from ibid.rpc.channels import ForwardingChannel
from ibid.rpc.transport import CLIENT_OPTIONS, service_config

Request = TypeVar("Request")
Reply = TypeVar("Reply")

PAUSE_SECONDS = 0.25
_FIRST_CONTACT_SECONDS = 1  # an address that has never answered is more likely wrong than away
_OPTIONS = [
    *CLIENT_OPTIONS,
    service_config([]),
    # Finds a dead connection under a quiet stream. Proxies hang up on pings under 5 minutes apart.
    ("grpc.keepalive_time_ms", 330_000),
]


class Connection:
    def __init__(
        self, addresses: str | Mapping[str, str], key: str, tls_ca: Path | None, patience: float
    ) -> None:
        key = key.strip()  # as read from a file, it ends in a line break
        if not (key.isascii() and key.isprintable()):
            raise BadSetting("The API key holds characters that no key has.", "Copy it again.")
        self._addresses, self._key, self._patience = addresses, key, patience
        self._roots = _read_roots(tls_ca) if tls_ca else None
        self._channels: dict[str, grpc.aio.Channel] = {}
        self.has_answered = False

    def channel(self, service: str) -> grpc.aio.Channel:
        """A stub made from it shows the key, and raises `IbidError`."""
        known = self._addresses
        if not (address := known if isinstance(known, str) else known.get(service)):
            raise BadSetting(
                f"The address of the {service} service is not known.",
                f"Set IBID_PEERS__{service.upper()} to its host:port.",
            )
        if address not in self._channels:
            self._channels[address] = self._open(address)
        keyed = _KeyedChannel(self._channels[address], f"Ibid at {address}", self._key)
        return cast(grpc.aio.Channel, keyed)

    async def retry(self, method: Callable[[Request], Awaitable[Reply]], request: Request) -> Reply:
        """Only for calls that are safe to repeat."""
        patience = self._patience if self.has_answered else _FIRST_CONTACT_SECONDS
        deadline = time.monotonic() + min(patience, self._patience)
        while True:
            try:
                reply = await method(request)
            except Unavailable:
                if time.monotonic() >= deadline:
                    raise
                await asyncio.sleep(PAUSE_SECONDS)
            else:
                self.has_answered = True
                return reply

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close()

    def _open(self, address: str) -> grpc.aio.Channel:
        target = address.removeprefix("https://").removeprefix("http://").rstrip("/")
        if self._roots or address.startswith("https://"):
            credentials = grpc.ssl_channel_credentials(self._roots)
            return grpc.aio.secure_channel(target, credentials, _OPTIONS)
        return grpc.aio.insecure_channel(target, _OPTIONS)


class _KeyedChannel(ForwardingChannel):
    """Shows a user's key where a service would show the installation's token."""

    def _metadata(self, span: trace.Span) -> tuple[tuple[str, str], ...]:
        metadata = {"authorization": f"Bearer {self._token}"}
        propagate.inject(metadata, trace.set_span_in_context(span))
        return tuple(metadata.items())


def _read_roots(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadSetting(
            f"The certificates in {path} cannot be read: {error.strerror}.", "Name a PEM file."
        ) from None
