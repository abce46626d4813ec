"""The stage in which each section's agent researches by itself, a step at a time.

All agents take their steps in rounds. That keeps the order of steps the same at every replay, and
lets the user steer between them.
"""

import asyncio
from dataclasses import dataclass, field

from ibid.errors import BudgetExhausted, IbidError, TimedOut, Unavailable
from ibid.evidence import merged, place
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.plan_pb2 import SectionPlan
from ibid.v1.run_pb2 import Event
from ibid.v1.section_research_pb2 import Notebook, TakeStepRequest, TakeStepResponse
from ibid_services.orchestrator.durable import step
from ibid_services.orchestrator.pipeline.job import Job
from ibid_services.orchestrator.pipeline.steering import listen

_SUB_AGENT_STEPS = 4
_NO_LIMIT = 1_000_000


@dataclass(eq=False)
class _Explorer:
    section: SectionPlan
    notebook: Notebook
    steps_left: int
    parent: "_Explorer | None" = None
    latest: list[Passage] = field(default_factory=list)


async def explore(job: Job) -> str:
    dossier, request = job.dossier, job.dossier.request
    if not job.preset.steps or job.research_brief().no_model:
        return "critique"
    steps = (request.max_steps or _NO_LIMIT) if request.HasField("max_steps") else job.preset.steps
    explorers = [
        _Explorer(section, dossier.notebooks[section.id], steps)
        for section in dossier.plan.sections
        if not dossier.notebooks[section.id].actions
    ]
    while explorers and not dossier.finishing:
        waiting = {explorer.parent for explorer in explorers}
        active = [explorer for explorer in explorers if explorer not in waiting]
        outcomes = await asyncio.gather(*(step("explore", _step, job, each) for each in active))
        for explorer, outcome in zip(active, outcomes, strict=True):
            explorers += await _record(job, explorer, outcome)
        explorers = [explorer for explorer in explorers if explorer.steps_left > 0]
        if explorers:  # they read the brief at every step, and need no new plan
            await listen(job, replans=False)
    return "critique"


async def _step(job: Job, explorer: _Explorer) -> TakeStepResponse | str:
    """Returns why, if the step could not be taken."""
    request = TakeStepRequest(
        brief=job.research_brief(),
        section=explorer.section,
        notebook=explorer.notebook,
        may_delegate=explorer.parent is None,
    )
    # The agent reads only the first few passages, and must see what its last step brought.
    latest = set(map(place, explorer.latest[:6]))
    request.notebook.evidence.passages.sort(key=lambda passage: place(passage) not in latest)
    try:
        seconds = job.seconds_for("research")
        return await job.peers.section_research.TakeStep(request, timeout=seconds)
    except Unavailable:
        raise
    except (BudgetExhausted, TimedOut):
        return "Research stopped early, to keep enough of the budget for writing."
    except IbidError as failure:
        return f"Research stopped early. {failure}"


async def _record(
    job: Job, explorer: _Explorer, outcome: TakeStepResponse | str
) -> list[_Explorer]:
    """Returns the sub-agents that the step asked for."""
    if isinstance(outcome, str):
        job.falls_short(outcome)
        explorer.steps_left = 0
        return []
    section, learnt = explorer.section, outcome.learnt
    explorer.steps_left = 0 if outcome.done else explorer.steps_left - 1
    seen = set(map(place, explorer.notebook.evidence.passages))
    explorer.latest = [p for p in learnt.evidence.passages if place(p) not in seen]
    for finding in learnt.findings:
        finding.section = section.id
    explorer.notebook.actions.extend(learnt.actions)
    for notebook in [explorer.notebook, *([explorer.parent.notebook] if explorer.parent else [])]:
        notebook.evidence.CopyFrom(merged([notebook.evidence, learnt.evidence]))
        notebook.findings.extend(learnt.findings)
    findings = enumerate(job.dossier.notebooks[section.id].findings)
    await job.journal.log({f"finding/{section.id}/{n}": Event(finding=f) for n, f in findings})
    for action in learnt.actions:
        await job.tell("gather", f"{section.heading}: {action}", 40)
    return [
        _Explorer(
            SectionPlan(id=section.id, heading=question, role=section.role),
            Notebook(),
            min(_SUB_AGENT_STEPS, explorer.steps_left + 1),
            parent=explorer,
        )
        for question in outcome.sub_questions
    ]
