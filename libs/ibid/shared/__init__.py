"""State that replicas share and that is safe to lose: caches, rate limits and wake-up calls."""

import asyncio
from contextlib import AbstractContextManager
from typing import Protocol

from ibid.home import open_home
from ibid.settings import Settings
from ibid.shared.embedded import EmbeddedState


class SharedState(Protocol):
    """Keys are paths such as `page/OWNER/...`. One that holds a user's data names that user."""

    async def get(self, key: str) -> bytes | None: ...

    async def set(self, key: str, value: bytes, seconds: float) -> None: ...

    async def forget(self, prefix: str) -> None:
        """Raises `Unavailable` unless the keys are gone."""

    async def take(self, key: str, limit: int, seconds: float) -> float:
        """Count one use in a moving window and return 0, or else say how long to wait."""

    def listen(self, topic: str) -> AbstractContextManager[asyncio.Event]:
        """An event that `notify` sets. A call can be lost, so listeners also look now and then."""

    async def notify(self, topic: str) -> None: ...

    async def ping(self) -> None:
        """Raises `Unavailable` unless the store answers."""

    async def close(self) -> None: ...


def open_shared_state(settings: Settings) -> SharedState:
    if not settings.redis_url:
        return EmbeddedState(open_home(settings))
    from ibid.shared.redis import RedisState  # slow to import, and one machine does without

    return RedisState(settings.redis_url.get_secret_value())
