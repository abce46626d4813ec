"""Putting the report together, and naming how the run ended."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from ibid.errors import NoAnswer, SearchFailed
from ibid.evidence import merged, place
from ibid.report import KEY_INSIGHTS
from ibid.v1.dossier_pb2 import Draft
from ibid.v1.evidence_pb2 import Evidence, Search
from ibid.v1.report_pb2 import Receipt, Report
from ibid.v1.run_pb2 import Event, Run
from ibid.v1.synthesis_pb2 import AssembleRequest
from ibid.writing.loop import words_of
from ibid_services.orchestrator.pipeline import confidence
from ibid_services.orchestrator.pipeline.job import Job
from ibid_services.orchestrator.pipeline.outline import outline_of
from ibid_services.orchestrator.pipeline.presets import lengths_of

_DIGEST = "This is a digest: its sentences are quoted from the sources, and no model wrote them."
_PARTLY_DIGEST = "Parts of this report are a digest: sentences quoted from the sources."
_UNSOURCED = "Unsourced: with no web and no files, this is a model's memory. Nothing was checked."
_NOTHING = "The searches worked, but found nothing that bears on the question. Try other words."
_NOTHING_IN_FILES = "Nothing in the files bears on the question. Try other words, or other files."
_MOST_IMAGES = 24


async def ending_of(job: Job) -> Run:
    dossier = job.dossier
    evidence = merged(notebook.evidence for _, notebook in sorted(dossier.notebooks.items()))
    report = _report(job, evidence)
    if dossier.request.plan_only:
        state = Run.COMPLETE
    elif not report.sections:
        _need_an_honest_blank(job, evidence)
        report.gaps.append(_NOTHING if dossier.brief.scope.web else _NOTHING_IN_FILES)
        state = Run.NO_EVIDENCE
    else:
        for shortfall in (*_failed_parts(job), *_failed_searches(evidence)):
            job.falls_short(shortfall)
        report.gaps.extend([*dossier.shortfalls, *_thin_parts(job, report)])
        state = Run.PARTIAL if dossier.shortfalls else Run.COMPLETE
    report.gaps.extend(_unread(job, evidence))
    _bequeath(job)
    await job.tell("save", "Putting the report together", 95)
    report = await job.peers.synthesis.Assemble(AssembleRequest(report=report))
    await job.journal.log({f"section/{s.id}": Event(section=s) for s in report.sections})
    return Run(id=job.run_id, state=state, report=report)


def _report(job: Job, evidence: Evidence) -> Report:
    dossier, scores = job.dossier, confidence.of_report(job)
    report = Report(
        title=dossier.plan.title,
        sources=dossier.sources,
        confidence=confidence.overall(scores),
        contradictions=job.contradictions or dossier.original.contradictions,
        follow_ups=job.follow_ups,
        images=evidence.images[:_MOST_IMAGES],
        language=dossier.brief.language,
        receipt=Receipt(
            searches=evidence.searches,
            read=evidence.sources,
            unopened=[*dossier.unread, *evidence.unopened],
            passages_ranked=evidence.passages_ranked,
            passages_used=len(set(map(place, job.passages_used))),
            rejected=[claim for draft in job.drafts.values() for claim in draft.rejected],
            confidence=scores,
        ),
    )
    for section in outline_of(job):
        draft = job.drafts.get("summary" if section.id == KEY_INSIGHTS else section.id, Draft())
        claims = [claim for claim in draft.claims if claim.section == section.id]
        section.code.extend(() if section.id == KEY_INSIGHTS else draft.code)
        section.digest = draft.digest
        if claims or section.code:
            report.sections.append(section)
            report.claims.extend(claims)
    if digests := [section for section in report.sections if section.digest]:
        report.notices.append(_DIGEST if len(digests) == len(report.sections) else _PARTLY_DIGEST)
    if job.is_unsourced and report.claims and not dossier.triage.small_talk:
        report.notices.append(_UNSOURCED)
    return report


def _need_an_honest_blank(job: Job, evidence: Evidence) -> None:
    """Raises unless there really was nothing to find."""
    if problem := next((draft.problem for draft in job.drafts.values() if draft.problem), None):
        raise NoAnswer(f"Nothing could be written. {problem}")
    if failed := list(_failed_searches(evidence)):
        raise SearchFailed(" ".join(failed[:2]))
    if evidence.unopened and not evidence.sources:
        first = evidence.unopened[0]
        raise SearchFailed(
            f"None of the {len(evidence.unopened)} pages found could be opened.",
            f"For example, {first.name}: {first.reason}",
        )


def _failed_searches(evidence: Evidence) -> Iterator[str]:
    """A query has failed if no back end that was asked could answer it."""
    worked = (Search.FOUND, Search.NOTHING_FOUND)
    answered = {(s.query, s.backend == "library") for s in evidence.searches if s.outcome in worked}
    failed = defaultdict(set)
    for search in evidence.searches:
        if (search.query, search.backend == "library") not in answered:
            failed[search.problem].add(search.query)
    for problem, queries in failed.items():
        yield f"{len(queries)} {'search' if len(queries) == 1 else 'searches'} failed. {problem}"


def _failed_parts(job: Job) -> Iterator[str]:
    headings = {section.id: section.heading for section in outline_of(job)}
    parts = defaultdict(list)
    for part, draft in job.drafts.items():
        if draft.problem:
            parts[draft.problem].append(f"“{headings[part]}”" if headings[part] else "The answer")
    for problem, names in parts.items():
        yield f"{', '.join(names)} could not be written in full. {problem}"


def _thin_parts(job: Job, report: Report) -> Iterator[str]:
    if job.is_quick or job.is_unsourced or job.dossier.request.redo_section:
        return
    for section in job.dossier.plan.sections:
        if not job.allotted[section.id]:
            yield f"No evidence was found for “{section.heading}”."
    written, asked = words_of(report.claims), lengths_of(job.dossier).total
    if job.dossier.request.words and written < 0.7 * asked:
        yield f"The evidence bore out {written:,} words of the {asked:,} asked for."


def _unread(job: Job, evidence: Evidence) -> Iterator[str]:
    """What the user gave is named. What a search found is only counted."""
    given = set(job.dossier.request.filter.urls)
    for entry in (*job.dossier.unread, *(e for e in evidence.unopened if e.name in given)):
        yield f"{entry.name} could not be read in full: {entry.reason}"
    if others := [entry for entry in evidence.unopened if entry.name not in given]:
        pages = "1 page" if len(others) == 1 else f"{len(others)} pages"
        yield f"{pages} that the searches found could not be opened; the receipt lists them."


def _bequeath(job: Job) -> None:
    """Leaves the evidence that was used to any follow-up."""
    used = Evidence(passages=chain(*job.allotted.values()), sources=job.dossier.sources)
    inherited = [job.dossier.known] if job.dossier.request.redo_section else []
    job.dossier.known.CopyFrom(merged([used, *inherited]))
