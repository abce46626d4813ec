"""The last stage: the conclusion is written while the report is checked as a whole."""

import asyncio
import logging

from ibid.errors import IbidError, Unavailable
from ibid.evidence import place
from ibid.v1.dossier_pb2 import Draft
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.fact_check_pb2 import CrossCheckRequest, CrossCheckResponse
from ibid.v1.plan_pb2 import SectionPlan
from ibid.v1.report_pb2 import Claim
from ibid.v1.run_pb2 import Event
from ibid_services.orchestrator.durable import step
from ibid_services.orchestrator.pipeline.allotting import Taken, allot, interleaved
from ibid_services.orchestrator.pipeline.drafting import draft
from ibid_services.orchestrator.pipeline.job import Job
from ibid_services.orchestrator.pipeline.presets import lengths_of
from ibid_services.orchestrator.pipeline.writing import assignment_for, keep_original

_EVIDENCE_WORDS = 600

_log = logging.getLogger(__name__)


async def conclude(job: Job) -> str:
    words = lengths_of(job.dossier).conclusion
    await job.tell("conclude", "Writing the conclusion" if words else "Comparing the sources", 80)
    job.allotted |= allot({"conclusion": _EVIDENCE_WORDS}, {"conclusion": _findings(job)}, Taken())
    has_grounds = job.is_unsourced or job.allotted["conclusion"]
    if words and not await keep_original(job, "conclusion") and has_grounds:
        part = SectionPlan(id="conclusion", role="synthesis", words=words)
        job.drafts["conclusion"], found = await asyncio.gather(
            draft(job, assignment_for(job, part)), step("cross-check", _cross_check, job)
        )
    else:
        found = await step("cross-check", _cross_check, job)
    job.contradictions = list(found.contradictions)
    shown = {(c.section, c.position): c for each in job.drafts.values() for c in each.claims}
    for claim in found.improved:
        shown[claim.section, claim.position].CopyFrom(claim)
    await job.journal.log(
        {
            f"verdict/{claim.section}/{claim.position}": Event(verdict=claim)
            for claim in found.improved
        }
    )
    return "end"


def _findings(job: Job) -> list[Passage]:
    """The very words that each section's supported claims rest on, its first claims first."""
    sources = job.dossier.sources
    by_section = [
        [
            Passage(
                snapshot_id=sources[cited.source - 1].snapshot_id,
                file_name=sources[cited.source - 1].file_name,
                source=cited.source,
                text=cited.quote,
                start=cited.start,
                end=cited.end,
                page=cited.page,
            )
            for claim in job.drafts.get(section.id, Draft()).claims
            if claim.verdict == Claim.SUPPORTED
            for cited in claim.citations[:1]
        ]
        for section in job.dossier.plan.sections
    ]
    return list(interleaved(by_section))


async def _cross_check(job: Job) -> CrossCheckResponse:
    brief, redone = job.dossier.brief, job.dossier.request.redo_section
    if job.is_unsourced or brief.no_checking:
        return CrossCheckResponse()
    request = CrossCheckRequest(
        claims=[c for part, d in job.drafts.items() if redone in ("", part) for c in d.claims],
        passages={place(passage): passage for passage in job.passages_used}.values(),
        sources=job.dossier.sources,
        spending=None if brief.no_model else brief.spending,
    )
    try:
        return await job.peers.fact_check.CrossCheck(request, timeout=job.seconds_for("conclude"))
    except Unavailable:
        raise
    except IbidError as failure:
        _log.warning("Run %s was not cross-checked: %s", job.run_id, failure)
        return CrossCheckResponse()
