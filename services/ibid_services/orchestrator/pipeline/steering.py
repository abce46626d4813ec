"""The user in charge: reviews, steering and "finish now"."""

import time

from ibid.v1.research_pb2 import SendInputRequest
from ibid.v1.run_pb2 import Waiting
from ibid_services.orchestrator.durable import step
from ibid_services.orchestrator.pipeline.job import Job
from ibid_services.orchestrator.pipeline.planning import adopt
from ibid_services.orchestrator.store import states
from ibid_services.orchestrator.waking import log_of


class Paused(Exception):
    """The leg is over. Another takes up the dossier when the review ends."""


async def take_inputs(job: Job) -> None:
    """Before each stage: hears the user out, and pauses if they asked to review the last one."""
    while True:
        await listen(job)
        # A plan that is about to be made again is reviewed after that.
        if not (waiting := job.review) or job.dossier.finishing or job.dossier.stage == "plan":
            return
        waiting.plan.CopyFrom(job.dossier.plan)
        if await step("pause", _pause, job, waiting):
            raise Paused


async def listen(job: Job, *, replans: bool = True) -> None:
    dossier, write = job.dossier, job.runtime.database.write
    last_call = dossier.stage == "conclude"
    sent = await step(
        "listen", write, states.inputs_after, job.run_id, dossier.inputs_taken, last_call=last_call
    )
    for message in sent:
        dossier.inputs_taken += 1
        await _heed(job, message, replans)


async def _heed(job: Job, sent: SendInputRequest, replans: bool) -> None:
    dossier = job.dossier
    if sent.HasField("plan"):
        await adopt(job, sent.plan, edited=True)
        dossier.stage = "gather"
    if text := sent.text.strip():
        dossier.brief.steering.append(text)
        await job.tell("plan", f"Taking into account: {text}", 5)
        if replans and dossier.stage != "triage" and sent.action != sent.FINISH:
            dossier.stage = "plan"
    if sent.action == sent.FINISH:
        dossier.finishing = True
        if dossier.stage not in ("revise", "conclude"):
            job.falls_short("You asked Ibid to finish, so it wrote from what it had found.")
            await job.tell("write", "Finishing with what has been found", 5)


async def _pause(job: Job, waiting: Waiting) -> bool:
    expires = time.time() + job.runtime.settings.review_seconds
    waiting.expires_at.FromMicroseconds(round(expires * 1e6))
    paused = await job.runtime.database.write(
        states.pause, job.run_id, job.executor, job.dossier, waiting
    )
    await job.runtime.shared.notify(log_of(job.run_id))
    return paused
