"""Threads for work that would hold up the event loop."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# A pool of its own: DBOS replaces the loop's default one, and caps it.
_pool = ThreadPoolExecutor(max(2, os.cpu_count() or 1), "cpu")


async def compute(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_pool, partial(work, *args, **kwargs))
