"""The stage in which a critic names gaps, and they are searched for."""

from ibid.errors import TimedOut
from ibid.v1.plan_pb2 import SectionPlan
from ibid.v1.query_intelligence_pb2 import CritiqueRequest, CritiqueResponse
from ibid.v1.run_pb2 import Waiting
from ibid_services.orchestrator.durable import step
from ibid_services.orchestrator.pipeline.gathering import gather_for
from ibid_services.orchestrator.pipeline.job import Job

_PASSAGES_SHOWN = 5


async def critique(job: Job) -> str:
    dossier, reviewed = job.dossier, job.dossier.request.review_gaps
    if dossier.finishing:
        for gap in dossier.open_gaps:
            job.falls_short(f"Left open: {gap.description}")
        return "write"
    if dossier.critiques and not await _search_for_gaps(job):
        return "write"
    if dossier.critiques >= max(job.preset.critiques, reviewed):
        return "write"
    await job.tell("critique", "Looking for gaps", 45)
    dossier.open_gaps.extend((await step("critique", _critique, job)).gaps)
    dossier.critiques += 1
    if reviewed and (dossier.open_gaps or dossier.critiques == 1):
        job.review = Waiting(gate=Waiting.GAPS, gaps=[gap.description for gap in dossier.open_gaps])
    return "critique"


async def _search_for_gaps(job: Job) -> int:
    planned = {section.id for section in job.dossier.plan.sections}
    gaps = [gap for gap in job.dossier.open_gaps if gap.section in planned]
    for gap in gaps:
        await job.tell("gather", f"Looking for: {gap.description}", 48)
    searches = [SectionPlan(id=gap.section, heading=gap.query, queries=[gap.query]) for gap in gaps]
    del job.dossier.open_gaps[:]
    return await gather_for(job, searches)


async def _critique(job: Job) -> CritiqueResponse:
    request = CritiqueRequest(brief=job.research_brief())
    for section in job.dossier.plan.sections:
        passages = job.dossier.notebooks[section.id].evidence.passages[:_PASSAGES_SHOWN]
        request.coverage.add(section=section, passages=passages)
    try:
        seconds = job.seconds_for("research")
        return await job.peers.query_intelligence.Critique(request, timeout=seconds)
    except TimedOut:
        return CritiqueResponse()
