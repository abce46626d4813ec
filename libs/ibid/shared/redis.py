"""Shared state in a cluster. Without Redis, work goes on: uncached, and limited per process."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, suppress
from typing import TypeVar

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from ibid.errors import Unavailable
from ibid.shared.embedded import EmbeddedState
from ibid.shared.listeners import Listeners

T = TypeVar("T")

_PREFIX = "ibid/"
_WAKE_CHANNEL = "ibid/wake"
_PATIENCE_SECONDS = 2
_REST_SECONDS = 1

# The server's clock is used, since the replicas' clocks may differ. Times are in milliseconds.
_TAKE = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local limit, window = tonumber(ARGV[1]), tonumber(ARGV[2])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
local blocking = redis.call('ZRANGE', KEYS[1], -limit, -limit, 'WITHSCORES')
if blocking[2] then return blocking[2] - now end
redis.call('ZADD', KEYS[1], now + window, ARGV[3])
redis.call('PEXPIRE', KEYS[1], window)
return 0
"""

_log = logging.getLogger(__name__)


class RedisState:
    def __init__(self, url: str) -> None:
        self._id, self._listeners = secrets.token_hex(4), Listeners()
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=16,
            socket_timeout=_PATIENCE_SECONDS,
            socket_connect_timeout=_PATIENCE_SECONDS,
            retry=Retry(NoBackoff(), 1),  # for a connection that died while it was idle
        )
        self._redis = Redis.from_pool(pool)
        self._take = self._redis.register_script(_TAKE)
        self._standby = EmbeddedState(None)
        self._failed_at: float | None = None
        self._subscription: asyncio.Task[None] | None = None

    async def get(self, key: str) -> bytes | None:
        with suppress(Unavailable):
            value = await self._ask(lambda: self._redis.get(_PREFIX + key))
            return value if isinstance(value, bytes) else None
        return None

    async def set(self, key: str, value: bytes, seconds: float) -> None:
        with suppress(Unavailable):
            await self._ask(lambda: self._redis.set(_PREFIX + key, value, px=_millis(seconds)))

    async def forget(self, prefix: str) -> None:
        pattern = re.sub(r"[\\*?\[\]]", r"\\\g<0>", _PREFIX + prefix) + "*"

        async def unlink() -> None:
            if keys := [key async for key in self._redis.scan_iter(pattern, count=2000)]:
                await self._redis.unlink(*keys)

        await self._ask(unlink)

    async def take(self, key: str, limit: int, seconds: float) -> float:
        arguments = [str(limit), str(_millis(seconds)), secrets.token_hex(8)]
        with suppress(Unavailable):
            return int(await self._ask(lambda: self._take([_PREFIX + key], arguments))) / 1000
        return await self._standby.take(key, limit, seconds)

    def listen(self, topic: str) -> AbstractContextManager[asyncio.Event]:
        self._subscription = self._subscription or asyncio.create_task(self._hear())
        return self._listeners.listen(topic)

    async def notify(self, topic: str) -> None:
        self._listeners.wake(topic)
        with suppress(Unavailable):
            await self._ask(lambda: self._redis.publish(_WAKE_CHANNEL, f"{self._id} {topic}"))

    async def ping(self) -> None:
        await self._ask(lambda: self._redis.exists(_PREFIX))

    async def close(self) -> None:
        if self._subscription:
            self._subscription.cancel()
            await asyncio.wait([self._subscription])
        await self._redis.aclose()
        await self._standby.close()

    async def _hear(self) -> None:
        while True:
            with suppress(RedisError):
                async with self._redis.pubsub(ignore_subscribe_messages=True) as calls:
                    await calls.subscribe(_WAKE_CHANNEL)
                    while True:
                        if call := await calls.get_message(timeout=30):
                            sender, _, topic = call["data"].decode().partition(" ")
                            if sender != self._id:
                                self._listeners.wake(topic)
            await asyncio.sleep(_REST_SECONDS)

    async def _ask(self, command: Callable[[], Awaitable[T]]) -> T:
        """After a failure Redis is left alone for a moment, so that few calls wait for it."""
        if self._failed_at is None or time.monotonic() > self._failed_at + _REST_SECONDS:
            try:
                reply = await command()
            except RedisError as failure:
                if self._failed_at is None:
                    _log.warning("Redis does not answer, so nothing is cached: %s", failure)
                self._failed_at = time.monotonic()
            else:
                self._failed_at = None
                return reply
        raise Unavailable("Redis does not answer.", "Check the server and IBID_REDIS_URL.")


def _millis(seconds: float) -> int:
    return max(1, round(seconds * 1000))
