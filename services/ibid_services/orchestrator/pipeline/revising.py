"""The stage that gives weak sections another try, from their weakest stage on."""

import asyncio
from itertools import chain

from ibid.v1.dossier_pb2 import Draft
from ibid.v1.plan_pb2 import SectionPlan
from ibid.v1.report_pb2 import Confidence
from ibid.v1.run_pb2 import Event, SectionReset
from ibid_services.orchestrator.pipeline import confidence
from ibid_services.orchestrator.pipeline.allotting import Taken, allot
from ibid_services.orchestrator.pipeline.drafting import draft, draft_name
from ibid_services.orchestrator.pipeline.gathering import gather_for
from ibid_services.orchestrator.pipeline.job import Job
from ibid_services.orchestrator.pipeline.writing import (
    assignment_for,
    candidates_for,
    evidence_wanted,
    number_sources,
)

_GOOD_ENOUGH = 0.7


async def revise(job: Job) -> str:
    dossier = job.dossier
    limited = dossier.finishing or dossier.shortfalls or dossier.brief.no_model
    if limited or job.is_unsourced or dossier.brief.no_checking or dossier.request.redo_section:
        return "conclude"
    sections = list(dossier.plan.sections)
    for revision in range(1, job.preset.revisions + 1):
        before = {section.id: _score(job, section) for section in sections}
        sections = [s for s in sections if confidence.overall(before[s.id]) < _GOOD_ENOUGH]
        for section in sections:
            await job.tell("revise", f"Revising “{section.heading}” (try {revision})", 72)
        await _find_more(job, [s for s in sections if _lacks_evidence(before[s.id])], revision)
        sections = [section for section in sections if job.allotted[section.id]]
        tries = [draft(job, assignment_for(job, section), live=False) for section in sections]
        for section, new in zip(sections, await asyncio.gather(*tries), strict=True):
            old, score = _score(job, section), confidence.of_section(job, section, new)
            if not new.problem and confidence.overall(score) > confidence.overall(old):
                await _replace(job, section.id, new, revision)
    return "conclude"


def _score(job: Job, section: SectionPlan) -> Confidence:
    return confidence.of_section(job, section, job.drafts.get(section.id, Draft()))


def _lacks_evidence(score: Confidence) -> bool:
    return score.evidence <= min(score.writing, score.checking)


async def _find_more(job: Job, sections: list[SectionPlan], revision: int) -> None:
    question = job.dossier.triage.queries[-1]
    searches = [
        SectionPlan(
            id=section.id,
            heading=section.heading,
            queries=[f"{section.heading} {question}"[:380] if revision == 1 else section.heading],
            words=2 * section.words,
        )
        for section in sections
    ]
    await gather_for(job, searches)
    taken, wanted = Taken(), {s.id: evidence_wanted(s.words) for s in sections}
    for other in job.dossier.plan.sections:
        for passage in job.allotted[other.id] if other.id not in wanted else ():
            taken.take(passage)
    job.allotted |= allot(wanted, {name: candidates_for(job, name) for name in wanted}, taken)
    await number_sources(job, chain(*job.allotted.values()))


async def _replace(job: Job, section: str, better: Draft, revision: int) -> None:
    name = draft_name(job, section, revision)
    await job.journal.log({f"reset/{name}": Event(section_reset=SectionReset(section=section))})
    await job.journal.show(name, better.claims)
    job.drafts[section] = better
