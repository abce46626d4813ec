"""Loops that sleep until there may be something to do."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress

from ibid.errors import Unavailable
from ibid.runtime import Runtime

QUEUE = "runs/queue"
CHORES = "runs/chores"

_log = logging.getLogger(__name__)


def log_of(run_id: str) -> str:
    return f"runs/log/{run_id}"


async def wakings(runtime: Runtime, topic: str, seconds: float) -> AsyncGenerator[None, None]:
    """Yields at once, then at each call on the topic, and after `seconds` if a call was lost."""
    with runtime.shared.listen(topic) as called:
        while True:
            called.clear()
            yield
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await called.wait()


async def repeat(
    runtime: Runtime, work: Callable[[], Awaitable[None]], seconds: float, topic: str = ""
) -> None:
    async with aclosing(wakings(runtime, topic, seconds)) as turns:
        async for _ in turns:
            try:
                await work()
            except Unavailable as failure:
                _log.warning("%s", failure)
            except Exception:
                _log.exception("%s failed, and will be tried again", work.__name__)
