"""Reading a run's log for a client. The run outlives the replica that is being watched."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from ibid.errors import Unavailable
from ibid.rpc.peers import Peers
from ibid.v1.research_pb2 import WatchRunRequest
from ibid.v1.run_pb2 import Event

_RECONNECTIONS = 60
_PAUSE_SECONDS = 0.5


async def watch(peers: Peers, run_id: str, after: int = 0) -> AsyncGenerator[Event, None]:
    """Each event once and in order, from whichever replica answers."""
    failures = 0
    while True:
        log: Any = peers.orchestrator.WatchRun(WatchRunRequest(id=run_id, after_sequence=after))
        try:
            async with aclosing(log):
                async for event in log:
                    after, failures = event.sequence, 0
                    yield event
            return
        except Unavailable:
            if (failures := failures + 1) > _RECONNECTIONS:
                raise
            await asyncio.sleep(_PAUSE_SECONDS)
