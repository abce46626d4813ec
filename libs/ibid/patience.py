"""Trying again while a part of Ibid is away."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

from ibid.errors import Unavailable

P = ParamSpec("P")
T = TypeVar("T")

_PATIENCE_SECONDS = 180


async def patiently(work: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
    """Waits out the restart of a service or of the database."""
    pause, give_up = 0.1, None
    while True:
        try:
            return await work(*args, **kwargs)
        except Unavailable:
            give_up = give_up or time.monotonic() + _PATIENCE_SECONDS
            if time.monotonic() > give_up:
                raise
        await asyncio.sleep(pause := min(2 * pause, 2))
