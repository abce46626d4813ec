"""Doing each run's chores when they fall due."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from ibid.errors import IbidError, NotFound
from ibid.rpc.context import Caller, calling_as
from ibid.v1.library_pb2 import RecordRunRequest
from ibid.v1.synthesis_pb2 import ExtractRelationsRequest
from ibid_services.orchestrator import webhooks
from ibid_services.orchestrator.ending import account
from ibid_services.orchestrator.lifecycle import Lifecycle
from ibid_services.orchestrator.store import chores, runs, states
from ibid_services.orchestrator.store.chores import Chore, Kind
from ibid_services.orchestrator.waking import CHORES, QUEUE, repeat

_RETRY_SECONDS = (1, 5, 30, 300, 1800, 7200, 18000, 36000)
_AT_ONCE = 16
_LAST_CHORES_SECONDS = 30

_log = logging.getLogger(__name__)


class Housekeeper:
    def __init__(self, lifecycle: Lifecycle) -> None:
        self._lifecycle, self._runtime = lifecycle, lifecycle.runtime
        self._database = lifecycle.runtime.database
        self._busy: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        try:
            await repeat(self._runtime, self._start_due, 1, CHORES)
        finally:
            if self._runtime.one_shot:  # nothing will be here to do them later
                await self._wait()
                await self._start_due(erase_early=self._runtime.settings.ephemeral_seconds)
                await self._wait()
            for task in self._busy:
                task.cancel()
            await self._wait()

    async def _wait(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_CHORES_SECONDS):
                while self._busy:
                    await asyncio.wait(self._busy)

    async def _start_due(self, erase_early: float = 0) -> None:
        if days := self._runtime.settings.retention_days:
            await self._database.write(chores.schedule_retention, time.time() - days * 86400)
        # Shielded, so that a chore which has been taken is also begun.
        await asyncio.shield(self._track(self._take(erase_early)))

    async def _take(self, erase_early: float) -> None:
        since, room = self._lifecycle.worker.since, max(0, _AT_ONCE - len(self._busy))
        for chore in await self._database.write(chores.take, since, room, erase_early):
            self._track(self._try(chore))

    def _track(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._busy.add(task)
        task.add_done_callback(self._busy.discard)
        return task

    async def _try(self, chore: Chore) -> None:
        try:
            with calling_as(Caller(chore.owner)), suppress(NotFound):
                await self._do(chore)
        except IbidError as failure:
            _log.warning("Run %s: %s failed: %s", chore.run_id, chore.kind, failure)
            if chore.tries < len(_RETRY_SECONDS) or chore.kind == Kind.ERASE:
                due = time.time() + _RETRY_SECONDS[min(chore.tries, len(_RETRY_SECONDS) - 1)]
                await self._database.write(chores.schedule, chore.run_id, chore.kind, due)
                return
        if chore.kind != Kind.END_REVIEW:  # by now that could be the run's next review
            await self._database.write(chores.drop, chore.run_id, chore.kind)

    async def _do(self, chore: Chore) -> None:
        match chore.kind:
            case Kind.END_REVIEW:
                await self._database.write(states.resume, chore.run_id)
                await self._runtime.shared.notify(QUEUE)
            case Kind.ERASE:
                await self._lifecycle.erase(chore.run_id)
            case Kind.ANNOUNCE:
                dossier = await self._database.read(runs.dossier, chore.owner, chore.run_id)
                run = await self._lifecycle.get(chore.run_id)
                await webhooks.announce(self._runtime.settings, dossier.request.webhook, run)
            case Kind.LEARN:
                await self._learn(chore)

    async def _learn(self, chore: Chore) -> None:
        """Adds a delivered report to its workspace's statistics and knowledge graph."""
        peers, run = self._runtime.peers, await self._lifecycle.get(chore.run_id)
        dossier = await self._database.read(runs.dossier, chore.owner, run.id)
        asked = ExtractRelationsRequest(brief=dossier.brief, report=run.report)
        await peers.library.RecordRun(
            RecordRunRequest(
                workspace=run.workspace,
                run_id=run.id,
                confidence=run.report.confidence,
                relations=(await peers.synthesis.ExtractRelations(asked)).relations,
            )
        )
        await account(self._runtime, run, dossier)
        await self._database.write(runs.describe, run.id, run)
