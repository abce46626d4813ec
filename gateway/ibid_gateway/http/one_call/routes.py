"""`POST /api/research`."""

from collections.abc import AsyncIterator

from starlette.responses import JSONResponse, Response

from ibid.errors import IbidError, WrongState
from ibid.v1.research_pb2 import ListRunsRequest
from ibid.v1.run_pb2 import Run
from ibid_gateway.http.attended import AttendedRun, start_attended
from ibid_gateway.http.bodies import read_model
from ibid_gateway.http.exchange import Endpoint, Exchange
from ibid_gateway.http.failures import Json
from ibid_gateway.http.one_call.progress import STARTED, Progress, Update
from ibid_gateway.http.one_call.request import ResearchRequest
from ibid_gateway.http.one_call.result import result_of
from ibid_gateway.http.streams import event, event_stream


async def _research(request: Exchange) -> Response:
    asked = await read_model(request, ResearchRequest)
    wanted = asked.as_run()
    if asked.conversation_id and not asked.conversation_history:
        wanted.parent = await _last_report(request, asked.label)
    attended = await start_attended(request, wanted, [each.as_file() for each in asked.files or []])
    updates = _updates(attended, asked)
    if asked.stream:
        return event_stream(
            (event(name, data) async for name, data in updates),
            lambda error: event("error", {"type": "error", "message": str(error)}),
        )
    return JSONResponse({"success": True, "data": await request.unless_dropped(_result(updates))})


async def _last_report(request: Exchange, label: str) -> str:
    runs = (await request.peers.orchestrator.ListRuns(ListRunsRequest(label=label))).runs
    return next((run.id for run in runs if run.state in (Run.COMPLETE, Run.PARTIAL)), "")


async def _updates(attended: AttendedRun, asked: ResearchRequest) -> AsyncIterator[Update]:
    progress = Progress(plan_only=asked.workflow_mode == "planning")
    for update in progress.reach(STARTED):
        yield update
    async for entry in attended.events():
        if entry.finished.state == Run.NO_EVIDENCE:
            # The shape has no state, and an empty result must not pass for a success.
            raise WrongState("No evidence was found.", " ".join(entry.finished.report.gaps))
        for update in progress.updates(entry):
            yield update
    result = result_of(attended.run, progress.agents, asked)
    yield "result", {"type": "result", **result.model_dump(exclude_none=True)}
    yield "done", {"type": "complete"}


async def _result(updates: AsyncIterator[Update]) -> Json:
    (result,) = [data async for name, data in updates if name == "result"]
    del result["type"]
    return result


def _error(error: IbidError) -> Json:
    return {"success": False, "error": str(error)}


ENDPOINTS = [Endpoint("POST", "/api/research", _research, error_shape=_error)]
