"""Working through the queue, and taking over the runs of orchestrators that have died."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, ClassVar

from dbos import DBOS, SetWorkflowID
from opentelemetry import propagate, trace

from ibid.errors import Unavailable
from ibid.patience import patiently
from ibid.rpc.context import Caller, calling_as
from ibid.runtime import Runtime
from ibid.v1.run_pb2 import Error, Run
from ibid_services.orchestrator import durable, metrics
from ibid_services.orchestrator.ending import end_run
from ibid_services.orchestrator.pipeline import advance
from ibid_services.orchestrator.pipeline.job import Job
from ibid_services.orchestrator.store import queue
from ibid_services.orchestrator.waking import QUEUE, repeat

_HEARTBEAT_SECONDS = 3
_DEAD_AFTER_SECONDS = 15
_HEADS_ONLY: dict[str, Any] = {"load_input": False, "load_output": False}
_GIVEN_UP = ["ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_UNSAVED = Error(
    reason=Unavailable.reason,
    message="The run could not be saved, as a part of Ibid was down for minutes. Ask again.",
)

_log = logging.getLogger(__name__)
_tracer = trace.get_tracer("ibid")


@DBOS.workflow(name="leg")
async def _leg(run_id: str, leg: int) -> None:
    await Worker.current.work_on(run_id, leg)


class Worker:
    # DBOS is one to a process, and finds a workflow by its name alone.
    current: ClassVar["Worker"]

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._database = runtime, runtime.database
        self._id = secrets.token_hex(8)
        self._legs: dict[str, asyncio.Task[None]] = {}
        self._heard_since = time.time()
        self._draining = False
        # A single command works only on what it has queued itself.
        self.since = time.time() if runtime.one_shot else 0

    @asynccontextmanager
    async def launched(self) -> AsyncIterator[None]:
        Worker.current = self
        # Before DBOS can hand it any work, or the others would take that for a dead one's.
        await self._database.write(queue.beat, self._id, time.time())
        with durable.launched(self._runtime.settings, self._id):
            yield

    async def run(self) -> None:
        loops = [
            asyncio.create_task(repeat(self._runtime, self._keep_watch, _HEARTBEAT_SECONDS)),
            asyncio.create_task(repeat(self._runtime, self._start_legs, 1, QUEUE)),
        ]
        try:
            await asyncio.wait(loops)
        finally:
            await self._drain()
            for loop in loops:
                loop.cancel()
            await asyncio.wait(loops)
            await self._hand_over()

    async def work_on(self, run_id: str, number: int) -> None:
        if not (
            leg := await patiently(self._database.write, queue.begin, self._id, run_id, number)
        ):
            return
        await self._interrupt(run_id)
        task = asyncio.current_task()
        assert task
        self._legs[run_id] = task
        parent = propagate.extract({"traceparent": leg.traceparent})
        try:
            with (
                calling_as(Caller(leg.owner)),
                _tracer.start_as_current_span("run", parent, attributes={"ibid.run": run_id}),
            ):
                await advance(Job(self._runtime, self._id, run_id, leg.dossier, leg.begun))
        finally:
            del self._legs[run_id]
            await self._runtime.shared.notify(QUEUE)

    async def stop(self, run_id: str) -> None:
        """Stops the run's work here at once, and elsewhere within a second or so."""
        await self._interrupt(run_id)
        await DBOS.cancel_workflows_async(await _workflows(workflow_id_prefix=f"{run_id}/"))

    async def forget(self, run_id: str) -> None:
        await DBOS.delete_workflows_async(await _workflows(workflow_id_prefix=f"{run_id}/"))

    async def _interrupt(self, run_id: str) -> None:
        while task := self._legs.get(run_id):
            task.cancel()
            await asyncio.wait([task])

    async def _start_legs(self) -> None:
        slots = self._runtime.settings.concurrent_runs
        while not self._draining and (
            claimed := await self._database.write(queue.claim, self._id, slots, self.since)
        ):
            await _start(*claimed)

    async def _keep_watch(self) -> None:
        try:
            await self._database.write(queue.beat, self._id, time.time())
        except Exception:
            self._heard_since = time.time()
            raise
        if not (self._runtime.one_shot or self._draining):
            await self._take_over()
        for run_id, leg in await self._database.read(queue.claimed_by, self._id):
            if run_id not in self._legs:
                await self._rescue(run_id, leg)
        metrics.note_queue(await self._database.read(queue.depth))
        await _forget_finished()

    async def _rescue(self, run_id: str, leg: int) -> None:
        """A leg that is ours and idle lost its start, or could not even store its failure."""
        if not await _workflows(workflow_ids=[f"{run_id}/{leg}"], status=_GIVEN_UP):
            return await _start(run_id, leg)
        if begun := await self._database.write(queue.begin, self._id, run_id, leg):
            ending = Run(id=run_id, state=Run.FAILED, error=_UNSAVED)
            with calling_as(Caller(begun.owner)):
                await end_run(self._runtime, ending, begun.dossier, self._id)
        return await self.forget(run_id)

    async def _take_over(self) -> None:
        # After an outage of the database everyone's heartbeat is old, so only farewells count.
        listened = time.time() - self._heard_since > _DEAD_AFTER_SECONDS
        since: float | None = time.time() - _DEAD_AFTER_SECONDS if listened else 1
        if self._database.is_sqlite:
            since = None  # the data folder's lock says that no other is alive
        pending = await DBOS.list_workflows_async(status="PENDING", **_HEADS_ONLY)
        at_work = {workflow.executor_id or self._id for workflow in pending}
        if dead := await self._database.read(queue.silent, self._id, since, at_work):
            _log.debug("Taking over from %s", ", ".join(dead))
            await DBOS.recover_workflows_async(dead)
            await self._database.write(queue.evict, dead)

    async def _drain(self) -> None:
        """In a cluster, runs get a while to end here. Alone, they go on at the next start."""
        self._draining = True
        if self._legs and not self._database.is_sqlite:
            await asyncio.wait(self._legs.values(), timeout=self._runtime.settings.drain_seconds)

    async def _hand_over(self) -> None:
        await asyncio.gather(*map(self._interrupt, list(self._legs)))
        with suppress(Exception):  # the database may be gone, and then silence says the same
            async with asyncio.timeout(3):
                await self._database.write(queue.beat, self._id, 0)
                await _forget_finished()


async def _start(run_id: str, leg: int) -> None:
    """Does nothing if the leg has been started before."""
    with SetWorkflowID(f"{run_id}/{leg}"):
        await DBOS.start_workflow_async(_leg, run_id, leg)


async def _workflows(**filters: Any) -> list[str]:
    found = await DBOS.list_workflows_async(**_HEADS_ONLY, **filters)
    return [workflow.workflow_id for workflow in found]


async def _forget_finished() -> None:
    """A workflow's steps hold copies of the evidence, which nothing needs once it has ended."""
    if finished := await _workflows(status=["SUCCESS"]):
        await DBOS.delete_workflows_async(finished)
