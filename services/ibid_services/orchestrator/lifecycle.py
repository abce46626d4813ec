"""What can be done to a run from outside it: watching, steering, cancelling and erasing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass

from ibid.patience import patiently
from ibid.rpc.context import current_user
from ibid.runtime import Runtime
from ibid.v1.library_pb2 import EraseLibraryRequest, ReleaseRequest
from ibid.v1.model_gateway_pb2 import DeleteLedgerRequest
from ibid.v1.research_pb2 import SendInputRequest
from ibid.v1.retrieval_pb2 import ForgetSearchesRequest
from ibid.v1.run_pb2 import Event, Run
from ibid_services.orchestrator.ending import end_run
from ibid_services.orchestrator.store import events, runs, states
from ibid_services.orchestrator.waking import QUEUE, log_of, wakings
from ibid_services.orchestrator.worker import Worker

_SETTLE_SECONDS = 1.5  # how long another replica may take to hear of a cancellation


@dataclass
class Lifecycle:
    runtime: Runtime
    worker: Worker

    async def get(self, run_id: str) -> Run:
        return await self.runtime.database.read(runs.get, current_user(), run_id)

    async def watch(self, run_id: str, after: int) -> AsyncIterator[Event]:
        read, owner = self.runtime.database.read, current_user()
        async with aclosing(wakings(self.runtime, log_of(run_id), 1)) as turns:
            async for _ in turns:
                found, last = await patiently(read, events.after, owner, run_id, after)
                for event in found:
                    yield event
                    after = event.sequence
                if last:
                    return

    async def give_input(self, sent: SendInputRequest) -> Run:
        run = await self.runtime.database.write(states.give_input, current_user(), sent)
        await self.runtime.shared.notify(QUEUE)
        return run

    async def cancel(self, run_id: str) -> Run:
        if (run := await self.get(run_id)).state not in runs.ACTIVE:
            return run
        # A task of its own, so that a caller who hangs up leaves no run half cancelled.
        await asyncio.wait([self.runtime.spawn(self._cancel(run_id), current_user())])
        return await self.get(run_id)

    async def erase(self, run_id: str) -> None:
        if (await self.get(run_id)).state in runs.ACTIVE:
            await self.cancel(run_id)
            await asyncio.sleep(0 if self.runtime.database.is_sqlite else _SETTLE_SECONDS)
        peers = self.runtime.peers
        await peers.library.Release(ReleaseRequest(run_id=run_id))
        await peers.model_gateway.DeleteLedger(DeleteLedgerRequest(run_id=run_id))
        await self.worker.forget(run_id)
        await self.runtime.database.write(runs.remove, run_id)  # last, so that it can be retried
        await self.runtime.shared.notify(log_of(run_id))

    async def erase_all(self) -> None:
        for run_id in await self.runtime.database.read(runs.ids, current_user()):
            await self.erase(run_id)
        await self.runtime.peers.library.EraseLibrary(EraseLibraryRequest())
        await self.runtime.peers.retrieval.ForgetSearches(ForgetSearchesRequest())

    async def _cancel(self, run_id: str) -> None:
        dossier = await self.runtime.database.read(runs.dossier, current_user(), run_id)
        await end_run(self.runtime, Run(id=run_id, state=Run.CANCELLED), dossier)
        await self.worker.stop(run_id)
