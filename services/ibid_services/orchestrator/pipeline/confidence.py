"""Scores from 0 to 1, each from what was measured. No model is asked what it thinks of itself."""

from statistics import fmean, harmonic_mean

from ibid.evidence import words_in
from ibid.v1.dossier_pb2 import Draft
from ibid.v1.plan_pb2 import SectionPlan
from ibid.v1.report_pb2 import Claim, Confidence
from ibid.writing.loop import words_of
from ibid_services.orchestrator.pipeline.job import Job

_CLEARLY_RELEVANT = 0.6


def supported_share(draft: Draft) -> float:
    facts = [claim for claim in (*draft.claims, *draft.rejected) if claim.verdict != Claim.ANALYSIS]
    return sum(claim.verdict == Claim.SUPPORTED for claim in facts) / max(1, len(facts))


def of_section(job: Job, section: SectionPlan, draft: Draft) -> Confidence:
    passages = job.allotted.get(section.id, [])
    if not passages:
        return Confidence()
    best = sorted((passage.score for passage in passages), reverse=True)[: 1 if job.is_quick else 3]
    # A short answer needs one good passage, and no particular length.
    needed = 1 if job.is_quick else section.words
    return Confidence(
        planning=1,
        evidence=min(1, fmean(best) / _CLEARLY_RELEVANT) * min(1, words_in(passages) / needed),
        writing=min(1, words_of(draft.claims) / needed + len(draft.code)),
        checking=supported_share(draft),
    )


def of_report(job: Job) -> Confidence:
    redone = job.dossier.request.redo_section
    if redone:  # only the evidence of one section is at hand
        return job.dossier.original.receipt.confidence
    scores = [of_section(job, s, job.drafts.get(s.id, Draft())) for s in job.dossier.plan.sections]
    if not (found := [score for score in scores if score.planning]):
        return Confidence()
    everything = Draft()
    for draft in job.drafts.values():
        everything.MergeFrom(draft)
    return Confidence(
        planning=len(found) / len(scores),
        evidence=fmean(score.evidence for score in found),
        writing=fmean(score.writing for score in found),
        checking=supported_share(everything),
    )


def overall(scores: Confidence) -> float:
    return harmonic_mean([scores.planning, scores.evidence, scores.writing, scores.checking])
