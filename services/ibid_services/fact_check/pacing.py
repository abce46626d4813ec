"""Large requests take turns with the sentences that readers are waiting for."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

T = TypeVar("T")

_AT_ONCE = 4


async def few_at_a_time(work: Iterable[Awaitable[T]]) -> list[T]:
    """The results in order. `work` is best a generator, so that each is made only when due."""
    pending = enumerate(work)
    results: dict[int, T] = {}

    async def lane() -> None:
        for number, item in pending:
            results[number] = await item

    await asyncio.gather(*(lane() for _ in range(_AT_ONCE)))
    return [results[number] for number in range(len(results))]
