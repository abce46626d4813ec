"""Taking a run from stage to stage, until it pauses or ends."""

import logging
import time
from collections.abc import Awaitable, Callable

from opentelemetry import trace

from ibid.errors import IbidError
from ibid.patience import patiently
from ibid.telemetry import note_failure
from ibid.v1.run_pb2 import Error, Run
from ibid_services.orchestrator.ending import end_run
from ibid_services.orchestrator.pipeline import (
    concluding,
    critiquing,
    exploring,
    gathering,
    planning,
    revising,
    writing,
)
from ibid_services.orchestrator.pipeline.job import Job
from ibid_services.orchestrator.pipeline.reporting import ending_of
from ibid_services.orchestrator.pipeline.steering import Paused, take_inputs

_STAGES: dict[str, Callable[[Job], Awaitable[str]]] = {
    "triage": planning.triage,
    "plan": planning.plan,
    "gather": gathering.gather,
    "explore": exploring.explore,
    "critique": critiquing.critique,
    "write": writing.write,
    "revise": revising.revise,
    "conclude": concluding.conclude,
}

_log = logging.getLogger(__name__)
_tracer = trace.get_tracer("ibid")


async def advance(job: Job) -> None:
    try:
        while job.dossier.stage in _STAGES:
            await take_inputs(job)
            await _take_stage(job)
        ending = await patiently(ending_of, job)
    except Paused:
        return
    except Exception as failure:
        ending = Run(id=job.run_id, state=Run.FAILED, error=_error(job, failure))
        note_failure(trace.get_current_span(), ending.error.reason)
    finally:
        job.drop_head_starts()
    await patiently(end_run, job.runtime, ending, job.dossier, job.executor)


async def _take_stage(job: Job) -> None:
    name, started = job.dossier.stage, time.monotonic()
    with _tracer.start_as_current_span(name, record_exception=False, set_status_on_exception=False):
        job.dossier.stage = await _STAGES[name](job)
    job.dossier.seconds[name] += time.monotonic() - started


def _error(job: Job, failure: Exception) -> Error:
    if isinstance(failure, IbidError):
        return Error(reason=failure.reason, message=str(failure))
    _log.error("Run %s failed", job.run_id, exc_info=failure)
    message = f"The run met an unexpected {type(failure).__name__}. The log has the details."
    return Error(reason=IbidError.reason, message=message)
