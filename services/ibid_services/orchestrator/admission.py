"""Accepting a question: from the cache if it was answered lately, else into the queue."""

import secrets
import time

from opentelemetry import propagate
from sqlalchemy import Connection

from ibid.errors import AlreadyExists, NotFound, RateLimited
from ibid.rpc.context import OWNER, current_caller
from ibid.runtime import Runtime
from ibid.v1.dossier_pb2 import Dossier
from ibid.v1.library_pb2 import HoldRequest, ReleaseRequest
from ibid.v1.research_pb2 import CreateRunRequest
from ibid.v1.run_pb2 import Run
from ibid_services.orchestrator import answer_cache, metrics
from ibid_services.orchestrator.dossiers import open_dossier
from ibid_services.orchestrator.pipeline.journal import progress
from ibid_services.orchestrator.pipeline.presets import estimated_seconds
from ibid_services.orchestrator.store import events, queue, runs, states
from ibid_services.orchestrator.validation import validate_run
from ibid_services.orchestrator.waking import CHORES, QUEUE


async def admit(runtime: Runtime, request: CreateRunRequest) -> Run:
    validate_run(request)
    if earlier := await _retried(runtime, request):
        return earlier
    run_id, owner = secrets.token_hex(10), current_caller().user
    opened = await open_dossier(runtime, run_id, request)
    await _keep_to_limits(runtime)
    key = answer_cache.key_for(owner, opened)
    reused = await answer_cache.find(runtime, owner, key, opened.dossier)
    await _hold(runtime, run_id, opened.dossier, reused)
    run = await runtime.database.write(
        _store, owner, _new_run(run_id, opened.dossier), opened.dossier, key, reused, _traceparent()
    )
    if run is None:  # a retry of the same request overtook this one
        await runtime.peers.library.Release(ReleaseRequest(run_id=run_id))
        return await admit(runtime, request)
    metrics.note_accepted(run)
    await runtime.shared.notify(CHORES if run.cached else QUEUE)
    return run


async def _retried(runtime: Runtime, request: CreateRunRequest) -> Run | None:
    if not request.request_id:
        return None
    run = await runtime.database.read(runs.by_request, current_caller().user, request.request_id)
    if run and run.question != request.question.strip():
        raise AlreadyExists("That request_id was used for another question.", "Use a new one.")
    return run


async def _keep_to_limits(runtime: Runtime) -> None:
    caller, settings = current_caller(), runtime.settings
    if await runtime.database.read(queue.unfinished) >= settings.queue_limit:
        raise RateLimited("The queue is full.", "Try again shortly.", retry_after=30)
    if caller.user == OWNER:
        return
    limits = [
        (
            f"address/{caller.address}",
            settings.requests_per_address,
            60,
            "from this address a minute",
        ),
        (f"user/{caller.user}", settings.runs_per_hour, 3600, "for each user an hour"),
    ]
    for key, limit, seconds, words in limits[0 if caller.address else 1 :]:
        if wait := await runtime.shared.take(f"runs/{key}", limit, seconds):
            raise RateLimited(
                f"The limit is {limit} new runs {words}.",
                f"Try again in {wait:.0f} s.",
                retry_after=wait,
            )


async def _hold(runtime: Runtime, run_id: str, dossier: Dossier, reused: Run | None) -> None:
    sources = [*dossier.known.sources, *dossier.sources, *(reused.report.sources if reused else ())]
    if sources or dossier.request.attachments:
        await runtime.peers.library.Hold(
            HoldRequest(
                run_id=run_id,
                snapshot_ids={source.snapshot_id for source in sources},
                attachments=dossier.request.attachments,
            )
        )


def _new_run(run_id: str, dossier: Dossier) -> Run:
    request = dossier.request
    run = Run(
        id=run_id,
        question=request.question,
        depth=request.depth or Run.AUTO,
        state=Run.QUEUED,
        estimated_seconds=estimated_seconds(dossier),
        workspace=request.workspace,
        parent=request.parent,
        label=request.label,
    )
    run.created.FromMicroseconds(round(time.time() * 1e6))
    return run


def _traceparent() -> str:
    carrier: dict[str, str] = {}
    propagate.inject(carrier)
    return carrier.get("traceparent", "")


def _store(
    db: Connection,
    owner: str,
    run: Run,
    dossier: Dossier,
    cache_key: str | None,
    reused: Run | None,
    traceparent: str,
) -> Run | None:
    try:
        earlier = reused and runs.dossier(db, owner, reused.id)
    except NotFound:
        earlier = None
    run.cached = earlier is not None
    if not runs.add(db, owner, run, dossier, cache_key=cache_key, traceparent=traceparent):
        return None
    if reused and earlier:
        events.copy(db, reused.id, run.id)
        earlier.request.CopyFrom(dossier.request)
        states.end(db, answer_cache.replay(run, reused), earlier, ephemeral_seconds=0)
    else:
        events.append(db, run.id, {"accepted": progress("triage", "Accepted", 0)})
    return runs.get(db, owner, run.id)
