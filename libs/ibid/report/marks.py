"""How verdicts and citations are shown."""

from collections import Counter

from ibid.v1.evidence_pb2 import Source
from ibid.v1.report_pb2 import Claim, Report

LEGEND = {
    Claim.SUPPORTED: "supported by the cited passage",
    Claim.UNCERTAIN: "marked uncertain",
    Claim.ANALYSIS: "marked as the writer's analysis",
    Claim.UNSOURCED: "unsourced",
    Claim.REJECTED: "rejected",
}
_MARKS = {Claim.UNCERTAIN: "uncertain", Claim.ANALYSIS: "analysis", Claim.REJECTED: "rejected"}


def mark_of(claim: Claim) -> str:
    """What follows a claim in every format. Unsourced reports have a notice instead."""
    if claim.verdict == Claim.ANALYSIS and claim.citations:  # a calculation, with its inputs
        return f"analysis. {claim.reason.rstrip('.')}"
    return _MARKS.get(claim.verdict, "")


def cited_numbers(claim: Claim) -> list[int]:
    return sorted({citation.source for citation in claim.citations})


def cited_sources(report: Report) -> list[Source]:
    cited = {number for claim in report.claims for number in cited_numbers(claim)}
    cited |= {side.source for c in report.contradictions for side in (c.stronger, c.weaker)}
    return [source for source in report.sources if source.number in cited]


def tally(report: Report) -> str:
    """The line that a report opens with. Empty where nothing was checked."""
    counts = Counter(claim.verdict for claim in report.claims)
    if counts.keys() <= {Claim.UNSOURCED}:
        return ""
    parts = [f"{counts[verdict]} {words}" for verdict, words in LEGEND.items() if counts[verdict]]
    total, withheld = len(report.claims), len(report.receipt.rejected)
    line = f"{total} {'sentence' if total == 1 else 'sentences'}: {', '.join(parts)}."
    return f"{line} {withheld} more failed the check and left the report." if withheld else line
