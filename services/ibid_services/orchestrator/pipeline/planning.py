"""The stages that decide what to research."""

import time
from itertools import count

from ibid.errors import TimedOut
from ibid.patience import patiently
from ibid.v1.plan_pb2 import Plan, SectionPlan
from ibid.v1.query_intelligence_pb2 import MakePlanRequest, TriageRequest, TriageResponse
from ibid.v1.run_pb2 import Agent, Event, Run, Waiting
from ibid_services.orchestrator.durable import step
from ibid_services.orchestrator.pipeline import gathering
from ibid_services.orchestrator.pipeline.job import WHOLE, Job
from ibid_services.orchestrator.pipeline.presets import estimated_seconds, lengths_of, section_count
from ibid_services.orchestrator.store import runs

_SHORTEST_SECTION = 30


async def triage(job: Job) -> str:
    dossier, request = job.dossier, job.dossier.request
    wants_a_plan = request.plan_only or (request.review_plan and request.depth != Run.QUICK)
    depth = Run.DEEP if wants_a_plan and request.depth != Run.PRO else request.depth
    found = await step(
        "triage", _triage, job, TriageRequest(brief=job.research_brief(), depth=depth)
    )
    dossier.triage.CopyFrom(found)
    dossier.brief.language = dossier.brief.language or found.language
    scope = dossier.brief.scope
    scope.language, scope.time_sensitive = found.language, found.time_sensitive
    if found.depth != Run.QUICK:
        request.words = request.words or dossier.preferred_words
    news = Run(depth=found.depth, intent=found.intent, estimated_seconds=estimated_seconds(dossier))
    await patiently(job.runtime.database.write, runs.describe, job.run_id, news)
    return "plan"


async def plan(job: Job) -> str:
    dossier, first = job.dossier, not job.dossier.plans
    if dossier.HasField("original"):
        outline = Plan()
        outline.CopyFrom(dossier.plan)
    elif job.is_quick:
        outline = Plan(sections=[SectionPlan(id="answer", role="synthesis")])
        outline.sections[0].queries.extend(dossier.triage.queries)
    else:
        await job.tell("plan", "Planning the report" if first else "Changing the plan", 5)
        if first and job.preset.steps and not (job.is_unsourced or dossier.request.plan_only):
            await gathering.gather_for(job, [gathering.whole(job)])
        outline = await step("plan", _make_plan, job)
        if outline == dossier.plan:
            news = "The plan could not be changed. The writers are still given your words."
            await job.tell("plan", news, 5, warning=True)
    await adopt(job, outline, edited=dossier.HasField("original"))
    if dossier.request.plan_only:
        return "end"
    if first and dossier.request.review_plan:
        job.review = Waiting(gate=Waiting.PLAN)
    return "gather"


async def adopt(job: Job, outline: Plan, *, edited: bool) -> None:
    """A section that is searched for as before keeps its id, and so its evidence."""
    dossier = job.dossier
    known = {gathering.wish(section): section.id for section in dossier.plan.sections}
    used = {*dossier.notebooks, *known.values()}
    unused = (name for number in count(1) if (name := f"s{number}") not in used)
    share = max(_SHORTEST_SECTION, lengths_of(dossier).body // len(outline.sections))
    if job.is_quick:
        del outline.sections[1:]
    for section in outline.sections:
        section.queries[:] = [query for query in section.queries if query.strip()] or [
            f"{section.heading} {dossier.brief.question}"[:380]
        ]
        section.id = "answer" if job.is_quick else known.pop(gathering.wish(section), "")
        section.id = section.id or next(unused)
        section.role = section.role or "general"
        section.words = section.words if edited and section.words else share
    outline.title = outline.title or dossier.plan.title
    dossier.plan.CopyFrom(outline)
    dossier.plans += 1
    await patiently(job.runtime.database.write, runs.describe, job.run_id, Run(plan=outline))
    await job.journal.log({f"plan/{dossier.plans}": Event(plan=outline)})


async def _triage(job: Job, request: TriageRequest) -> TriageResponse:
    try:
        return await job.peers.query_intelligence.Triage(request, timeout=job.seconds_for("plan"))
    except TimedOut:
        request.brief.no_model = True
        return await job.peers.query_intelligence.Triage(request)


async def _make_plan(job: Job) -> Plan:
    dossier, asked = job.dossier, job.dossier.request
    request = MakePlanRequest(
        brief=job.research_brief(),
        sections=section_count(dossier),
        intent=dossier.triage.intent,
        for_review=not dossier.plans and (asked.review_plan or asked.plan_only),
        by_rule="planning" in asked.disabled_agents,
        no_code="coding" in asked.disabled_agents,
        previous=dossier.plan,
    )
    if WHOLE in dossier.notebooks:
        request.scouted.extend(s for s in dossier.notebooks[WHOLE].evidence.sources if s.url)
    try:
        return await _stream_plan(job, request, job.seconds_for("plan"))
    except TimedOut:
        request.by_rule = True
        return await _stream_plan(job, request, None)


async def _stream_plan(job: Job, request: MakePlanRequest, seconds: float | None) -> Plan:
    """Searching begins while the rest of the plan is still being written."""
    agent, started = Agent(id="plan", role="planning", state=Agent.WRITING), time.monotonic()
    eager = not (request.for_review or request.previous.sections or job.is_unsourced)
    if eager and WHOLE not in job.dossier.notebooks:
        gathering.head_start(job, gathering.whole(job))
    async for part in job.peers.query_intelligence.MakePlan(request, timeout=seconds):
        if part.HasField("planner"):
            planner = part.planner
            agent.provider, agent.model = planner.provider, planner.model
            agent.fallback = planner.fallback
            await job.report_agent(agent)
        elif part.HasField("section") and eager:
            part.section.words = lengths_of(job.dossier).body // request.sections
            gathering.head_start(job, part.section)
    agent.state, agent.seconds = Agent.DONE, time.monotonic() - started
    await job.report_agent(agent)
    return part.plan
