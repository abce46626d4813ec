"""What the host hands to each service."""

import asyncio
import logging
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any

from ibid.rpc.context import SYSTEM, Caller, calling_as
from ibid.rpc.peers import Peers
from ibid.settings import Settings
from ibid.shared import SharedState
from ibid.storage.database import Database

_log = logging.getLogger(__name__)


@dataclass
class Runtime:
    settings: Settings
    peers: Peers
    shared: SharedState
    # The service's own tables, already migrated. Only a service with `migrations` has any.
    database: Database
    # Whether the host lives for one command, and so leaves earlier runs alone.
    one_shot: bool = False
    _tasks: set[asyncio.Task[None]] = field(default_factory=set)
    _warming: list[asyncio.Task[None]] = field(default_factory=list)

    def spawn(self, work: Coroutine[Any, Any, object], user: str = SYSTEM) -> asyncio.Task[None]:
        """Work that outlives the call that starts it, and is cancelled when the host stops."""

        async def owned() -> None:
            try:
                with calling_as(Caller(user)):
                    await work
            except Exception:
                _log.exception("Background work failed")

        task = asyncio.create_task(owned())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())
        return task

    def warm_up(self, work: Coroutine[Any, Any, object]) -> None:
        """The service takes calls at once, but is not reported ready until this has ended."""
        self._warming.append(self.spawn(work))

    async def warmed_up(self) -> None:
        if self._warming:
            await asyncio.wait(self._warming)

    async def stop_background_work(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
