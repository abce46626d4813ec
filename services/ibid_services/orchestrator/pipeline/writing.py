"""The stage that allots the evidence, numbers the sources and has the body written."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from ibid.errors import TimedOut
from ibid.evidence import words_in
from ibid.report import KEY_INSIGHTS
from ibid.v1.dossier_pb2 import Draft
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.plan_pb2 import Assignment, SectionPlan
from ibid.v1.run_pb2 import Event, Outline, SectionReset
from ibid.v1.synthesis_pb2 import SuggestFollowUpsRequest
from ibid.writing.repeats import Repeats
from ibid_services.orchestrator.durable import step
from ibid_services.orchestrator.pipeline.allotting import Taken, allot, interleaved, varied
from ibid_services.orchestrator.pipeline.drafting import draft, draft_name
from ibid_services.orchestrator.pipeline.job import WHOLE, Job
from ibid_services.orchestrator.pipeline.outline import outline_of
from ibid_services.orchestrator.pipeline.presets import lengths_of

_EVIDENCE_PER_WORD = 2.3
_LEAST_EVIDENCE = 450  # words
_ANSWER_FIRST_SECONDS = 0.3  # a local server takes one call at a time, in order of arrival


async def write(job: Job) -> str:
    _allot(job)
    if not job.is_unsourced and not any(job.allotted.values()):
        return "end"
    await number_sources(job, chain(*job.allotted.values()))
    await _announce_outline(job)
    await job.tell("write", "Writing, and checking each sentence", 55)
    parts = [part for part in _parts(job) if not await keep_original(job, part.id)]
    quoted = Repeats()
    if job.dossier.brief.no_model and parts[0].id == "summary":
        # The best sentences go to the top of a digest, and the sections quote the rest.
        first = job.drafts["summary"] = await draft(job, assignment_for(job, parts.pop(0)))
        quoted = Repeats(first.claims)
    writers = [draft(job, assignment_for(job, part), quoted=quoted) for part in parts]
    drafts, job.follow_ups = await asyncio.gather(
        asyncio.gather(*writers), step("suggest", _follow_ups, job)
    )
    job.drafts |= zip((part.id for part in parts), drafts, strict=True)
    return "revise"


def assignment_for(job: Job, part: SectionPlan) -> Assignment:
    dossier = job.dossier
    return Assignment(
        brief=dossier.brief,
        section=part,
        passages=job.allotted.get(part.id, []),
        outline=[section.heading for section in dossier.plan.sections],
        findings=dossier.notebooks[part.id].findings if part.id in dossier.notebooks else [],
    )


def evidence_wanted(words: int) -> int:
    return max(_LEAST_EVIDENCE, round(_EVIDENCE_PER_WORD * words))


def candidates_for(job: Job, section: str) -> list[Passage]:
    """What its findings rest on, its own best, and then what was found for the whole."""
    notebooks = job.dossier.notebooks
    noted = [passage for finding in notebooks[section].findings for passage in finding.passages]
    own = varied(notebooks[section].evidence.passages)
    return [*noted, *own, *varied(notebooks[WHOLE].evidence.passages)] if own else noted


async def number_sources(job: Job, passages: Iterable[Passage]) -> None:
    """A source keeps the number that it was first given."""
    dossier = job.dossier
    numbers = {source.snapshot_id: source.number for source in dossier.sources}
    found = {s.snapshot_id: s for n in dossier.notebooks.values() for s in n.evidence.sources}
    for passage in passages:
        if passage.snapshot_id not in numbers:
            dossier.sources.append(found[passage.snapshot_id])
            numbers[passage.snapshot_id] = dossier.sources[-1].number = len(dossier.sources)
            dossier.sources[-1].score = passage.score
        passage.source = numbers[passage.snapshot_id]
    await job.journal.log({f"source/{s.number}/": Event(source=s) for s in dossier.sources})


async def keep_original(job: Job, part: str) -> bool:
    """When one section is being redone, the others are taken as they were."""
    original, redone = job.dossier.original, job.dossier.request.redo_section
    if not redone or (redone == part and (job.is_unsourced or job.allotted.get(part))):
        return False
    if redone == part:
        job.falls_short("No evidence was found for the change, so the section is as it was.")
    ids = (part, KEY_INSIGHTS) if part == "summary" else (part,)
    sections = [section for section in original.sections if section.id in ids]
    job.drafts[part] = Draft(
        claims=[claim for claim in original.claims if claim.section in ids],
        code=[code for section in sections for code in section.code],
        digest=any(section.digest for section in sections),
    )
    await job.journal.show(draft_name(job, part), job.drafts[part].claims)
    return True


def _allot(job: Job) -> None:
    dossier, lengths = job.dossier, lengths_of(job.dossier)
    whole = dossier.notebooks[WHOLE].evidence.passages
    if job.is_quick:
        job.allotted = allot({"answer": words_in(whole) or 1}, {"answer": whole}, Taken())
        return
    wanted = {section.id: evidence_wanted(section.words) for section in dossier.plan.sections}
    candidates = {section: candidates_for(job, section) for section in wanted}
    if not any(candidates.values()):  # the planned searches failed, but the first one did not
        candidates = dict.fromkeys(wanted, varied(whole))
    job.allotted = allot(wanted, candidates, _kept_evidence(job))
    if lengths.summary:
        best = interleaved([whole[::2], whole[1::2], *job.allotted.values()])
        size = evidence_wanted(lengths.summary) + 100 * len(wanted)
        size *= 3 if dossier.brief.no_model else 1  # a digest pays no tokens for what it reads
        job.allotted |= allot({"summary": size}, {"summary": best}, Taken())


def _kept_evidence(job: Job) -> Taken:
    dossier, taken = job.dossier, Taken()
    body = {section.id for section in dossier.plan.sections} - {dossier.request.redo_section}
    for claim in dossier.original.claims:
        for cited in claim.citations if claim.section in body else ():
            taken.add(dossier.sources[cited.source - 1].snapshot_id, cited.start, cited.end)
    return taken


def _parts(job: Job) -> list[SectionPlan]:
    """What is written side by side. Words that one section has no evidence for go to the others."""
    sections, redone = job.dossier.plan.sections, job.dossier.request.redo_section
    parts = [s for s in sections if job.is_unsourced or job.allotted[s.id] or redone]
    stretch = sum(s.words for s in sections) / max(1, sum(s.words for s in parts))
    sized = []
    for part in parts:
        sized.append(SectionPlan.FromString(part.SerializeToString()))
        room = max(40, words_in(job.allotted[part.id])) if job.allotted[part.id] else 10**6
        sized[-1].words = min(round(stretch * part.words), room)
    if words := lengths_of(job.dossier).summary:
        sized.insert(0, SectionPlan(id="summary", role="summary", words=words))
    return sized


async def _announce_outline(job: Job) -> None:
    """After the user has steered, what was shown is withdrawn and written again."""
    dossier, outline = job.dossier, outline_of(job)
    resets = {
        f"reset/{section}/{dossier.plans}": Event(section_reset=SectionReset(section=section))
        for section in dossier.outlined
    }
    dossier.outlined[:] = [section.id for section in outline]
    job.drafts.clear()
    await job.journal.log(
        resets | {f"outline/{dossier.plans}": Event(outline=Outline(sections=outline))}
    )


async def _follow_ups(job: Job) -> list[str]:
    """Under a budget, every call is kept for the answer."""
    dossier = job.dossier
    pointless = dossier.triage.small_talk or dossier.brief.no_model
    if job.is_quick and not (pointless or dossier.request.budget.ByteSize()):
        await asyncio.sleep(_ANSWER_FIRST_SECONDS)
        with suppress(TimedOut):
            request = SuggestFollowUpsRequest(brief=job.dossier.brief)
            return list((await job.peers.synthesis.SuggestFollowUps(request, timeout=10)).questions)
    return []
