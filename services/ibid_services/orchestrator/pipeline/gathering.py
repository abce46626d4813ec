"""The stage that finds each section's first evidence."""

import asyncio
from collections.abc import Sequence

from ibid.errors import IbidError, InvalidInput, TimedOut, Unavailable
from ibid.evidence import merged, place
from ibid.v1.evidence_pb2 import Evidence, Search
from ibid.v1.plan_pb2 import SectionPlan
from ibid.v1.run_pb2 import Agent
from ibid.v1.section_research_pb2 import GatherSectionRequest
from ibid_services.orchestrator.durable import step
from ibid_services.orchestrator.pipeline.job import WHOLE, Job
from ibid_services.orchestrator.pipeline.presets import lengths_of


async def gather(job: Job) -> str:
    dossier, redone = job.dossier, job.dossier.request.redo_section
    if job.is_unsourced:
        return "write"
    await job.tell("gather", "Searching and reading", 18)
    sections = [
        section
        for section in dossier.plan.sections
        if not job.is_quick and section.id not in dossier.notebooks and redone in ("", section.id)
    ]
    for section in sections:
        await job.report_agent(Agent(id=section.id, role=section.role, state=Agent.SEARCHING))
    await gather_for(job, [whole(job), *sections])
    job.drop_head_starts()
    return "write" if job.is_quick or redone else "explore"


def whole(job: Job) -> SectionPlan:
    """The search for the question itself. It serves the summary, and any section that runs dry."""
    dossier, lengths = job.dossier, lengths_of(job.dossier)
    queries = list(dossier.plan.sections[0].queries if job.is_quick else dossier.triage.queries[:1])
    queries += [
        f"{wish} {dossier.triage.queries[-1]}"[:380] for wish in dossier.brief.steering[-1:]
    ]
    # A short answer has only this one search, so it looks as widely as a long section would.
    words = min(max(lengths.body, 360), 600) if job.is_quick else lengths.summary
    return SectionPlan(id=WHOLE, queries=queries, words=words)


def wish(section: SectionPlan) -> tuple[str, ...]:
    return section.heading, *section.queries


def head_start(job: Job, section: SectionPlan) -> None:
    if wish(section) not in job.head_starts:
        job.head_starts[wish(section)] = asyncio.create_task(_search(job, section, hop=False))


async def gather_for(job: Job, sections: Sequence[SectionPlan], *, hop: bool = False) -> int:
    """Adds to each section's notebook, and says how many passages were new."""
    steps = [step(f"gather {section.id}", _gather, job, section, hop) for section in sections]
    new = 0
    for section, found in zip(sections, await asyncio.gather(*steps), strict=True):
        evidence = job.dossier.notebooks[section.id].evidence
        new += len(set(map(place, found.passages)) - set(map(place, evidence.passages)))
        evidence.CopyFrom(merged([evidence, found]))
    return new


async def _gather(job: Job, section: SectionPlan, hop: bool) -> Evidence:
    """A search that fails costs only its own section."""
    try:
        found = await (job.head_starts.pop(wish(section), None) or _search(job, section, hop=hop))
    except TimedOut:
        return _failed(section, "The run's time ran out. Raise its budget.")
    except IbidError as failure:
        if isinstance(failure, InvalidInput | Unavailable):
            raise
        return _failed(section, str(failure))
    read = "1 source" if len(found.sources) == 1 else f"{len(found.sources)} sources"
    about = f" for “{section.heading}”" if section.heading else ""
    await job.tell("gather", f"Read {read}{about}", 30)
    return found


async def _search(job: Job, section: SectionPlan, *, hop: bool) -> Evidence:
    request = GatherSectionRequest(
        brief=job.dossier.brief,
        section=section,
        pages=job.preset.pages,
        known=job.dossier.known,
        hop=hop,
    )
    seconds = job.seconds_for("research")
    return await job.peers.section_research.GatherSection(request, timeout=seconds)


def _failed(section: SectionPlan, problem: str) -> Evidence:
    searches = (Search(query=q, outcome=Search.FAILED, problem=problem) for q in section.queries)
    return Evidence(searches=searches)
