"""Writing to a run's event log."""

import asyncio
from collections.abc import Iterable

from ibid.patience import patiently
from ibid.runtime import Runtime
from ibid.v1.report_pb2 import Claim
from ibid.v1.run_pb2 import Event, Progress
from ibid_services.orchestrator.store import events
from ibid_services.orchestrator.waking import log_of


def progress(stage: str, message: str, percent: int, *, warning: bool = False) -> Event:
    event = Event(progress=Progress(stage=stage, message=message, percent=percent, warning=warning))
    event.progress.time.GetCurrentTime()
    return event


class Journal:
    """Every entry has a key, and a key is logged once, however often a stage is replayed."""

    def __init__(self, runtime: Runtime, executor: str, run_id: str) -> None:
        self._runtime, self._executor, self._run_id = runtime, executor, run_id

    async def log(self, entries: events.Entries) -> None:
        if not entries:
            return
        write = self._runtime.database.write
        if not await patiently(write, events.append, self._run_id, entries, self._executor):
            raise asyncio.CancelledError  # the run was cancelled, or another replica has it now
        await self._runtime.shared.notify(log_of(self._run_id))

    async def show(self, draft: str, claims: Iterable[Claim]) -> None:
        await self.log(
            {f"sentence/{draft}/{c.section}/{c.position}": Event(sentence=c) for c in claims}
        )

    async def shown(self, draft: str) -> list[Claim]:
        logged = await self._runtime.database.read(events.under, self._run_id, f"sentence/{draft}/")
        return [event.sentence for event in logged]
