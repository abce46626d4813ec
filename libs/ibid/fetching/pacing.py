"""Waiting for a turn under a limit that all runs and replicas share."""

import asyncio
import time
from typing import NamedTuple

from ibid.shared import SharedState


class Rate(NamedTuple):
    requests: int
    seconds: float


async def take_turn(shared: SharedState, key: str, rate: Rate, patience: float) -> bool:
    """False as soon as it is clear that no turn will come within `patience` seconds."""
    deadline = time.monotonic() + patience
    while wait := await shared.take(key, rate.requests, rate.seconds):
        if time.monotonic() + wait > deadline:
            return False
        await asyncio.sleep(wait)
    return True
