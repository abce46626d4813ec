"""The orchestrator's servicer, known to clients as `ResearchService`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from google.protobuf.empty_pb2 import Empty

from ibid.errors import NotFound, WrongState
from ibid.rpc.context import current_user
from ibid.rpc.paging import page_size
from ibid.runtime import Runtime
from ibid.v1 import research_pb2 as pb
from ibid.v1.library_pb2 import GetSnapshotRequest, Snapshot
from ibid.v1.model_gateway_pb2 import GetRoutingRequest
from ibid.v1.retrieval_pb2 import ProbeSearchRequest
from ibid.v1.run_pb2 import Event, Run
from ibid.v1.synthesis_pb2 import Export, RenderRequest
from ibid_services.orchestrator.admission import admit
from ibid_services.orchestrator.housekeeping import Housekeeper
from ibid_services.orchestrator.lifecycle import Lifecycle
from ibid_services.orchestrator.store import events, runs
from ibid_services.orchestrator.validation import validate_input
from ibid_services.orchestrator.worker import Worker


class Orchestrator:
    def __init__(self, lifecycle: Lifecycle) -> None:
        self._runs, self._runtime = lifecycle, lifecycle.runtime
        self._peers, self._database = lifecycle.runtime.peers, lifecycle.runtime.database

    async def CreateRun(self, request: pb.CreateRunRequest) -> Run:
        return await admit(self._runtime, request)

    async def GetRun(self, request: pb.GetRunRequest) -> Run:
        return await self._runs.get(request.id)

    async def ListRuns(self, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
        size = page_size(request.page_size)
        return await self._database.read(runs.page, current_user(), request, size)

    def WatchRun(self, request: pb.WatchRunRequest) -> AsyncIterator[Event]:
        return self._runs.watch(request.id, request.after_sequence)

    async def SendInput(self, request: pb.SendInputRequest) -> Run:
        await self._runs.get(request.id)
        validate_input(request)
        return await self._runs.give_input(request)

    async def CancelRun(self, request: pb.CancelRunRequest) -> Run:
        return await self._runs.cancel(request.id)

    async def DeleteRun(self, request: pb.DeleteRunRequest) -> Empty:
        await self._runs.erase(request.id)
        return Empty()

    async def GetSource(self, request: pb.GetSourceRequest) -> Snapshot:
        run = await self._runs.get(request.id)
        logged = await self._database.read(events.under, run.id, f"source/{request.number}/")
        if not logged:
            raise NotFound(f"The run has no source {request.number}.", "See its `sources`.")
        source = logged[0].source
        wanted = GetSnapshotRequest(snapshot_id=source.snapshot_id)
        return Snapshot(text=(await self._peers.library.GetSnapshot(wanted)).text, source=source)

    async def ExportRun(self, request: pb.ExportRunRequest) -> Export:
        run = await self._runs.get(request.id)
        if not run.HasField("report") and request.format != "json":
            state = Run.State.Name(run.state)
            raise WrongState(f"The run is {state}, and has no report.", "Export a finished one.")
        return await self._peers.synthesis.Render(RenderRequest(run=run, format=request.format))

    async def GetOverview(self, request: pb.GetOverviewRequest) -> pb.Overview:
        routing, search, (total, cached) = await asyncio.gather(
            self._peers.model_gateway.GetRouting(GetRoutingRequest()),
            self._peers.retrieval.ProbeSearch(ProbeSearchRequest()),
            self._database.read(runs.counts, current_user()),
        )
        return pb.Overview(
            providers=[
                pb.Overview.Provider(name=p.name, problem=p.problem) for p in routing.providers
            ],
            models=routing.models,
            search_backends=[probe.name for probe in search.probes],
            runs=total,
            cached_runs=cached,
        )

    async def DeleteMyData(self, request: pb.DeleteMyDataRequest) -> Empty:
        await self._runs.erase_all()
        return Empty()


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator[Orchestrator]:
    lifecycle = Lifecycle(runtime, Worker(runtime))
    async with lifecycle.worker.launched():
        runtime.spawn(lifecycle.worker.run())
        runtime.spawn(Housekeeper(lifecycle).run())
        yield Orchestrator(lifecycle)
