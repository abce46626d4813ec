"""Showing what `ibid check` found."""

from ibid.v1.evidence_pb2 import Source
from ibid.v1.fact_check_pb2 import AuditResponse
from ibid.v1.report_pb2 import Claim
from ibid_gateway.cli.board import MARKS, tally
from ibid_gateway.cli.exits import ExitCode
from ibid_gateway.cli.terminal import one_line, results, say, warn

_FINDINGS = {
    AuditResponse.SUPPORTED: ("Supported by a source.", "green", ExitCode.OK),
    AuditResponse.CONTRADICTED: ("Contradicted by a source.", "red", ExitCode.REJECTED),
    AuditResponse.NOT_FOUND: ("Not found: no source settles it.", "yellow", ExitCode.NO_EVIDENCE),
}


def show_audit(audit: AuditResponse) -> None:
    sources = {source.number: source for source in audit.report.sources}
    for claim in audit.report.claims:
        _show_claim(claim, sources)
    for caveat in (*audit.report.notices, *audit.report.gaps):
        warn(caveat)
    if audit.finding:
        finding, colour, _ = _FINDINGS[audit.finding]
        say((finding, f"bold {colour}"), to=results)
    else:
        results.print(tally(list(audit.report.claims)), soft_wrap=True)


def exit_code(audit: AuditResponse, allow_uncertain: bool) -> ExitCode:
    """A text in which nothing at all was confirmed does not pass."""
    verdicts = {claim.verdict for claim in audit.report.claims}
    if audit.finding:
        code = _FINDINGS[audit.finding][2]
    elif Claim.REJECTED in verdicts:
        code = ExitCode.REJECTED
    elif Claim.SUPPORTED in verdicts and verdicts <= {Claim.SUPPORTED, Claim.ANALYSIS}:
        code = ExitCode.OK
    else:
        code = ExitCode.INCOMPLETE
    return ExitCode.OK if allow_uncertain and code != ExitCode.REJECTED else code


def _show_claim(claim: Claim, sources: dict[int, Source]) -> None:
    mark, colour = MARKS[claim.verdict]
    verdict = f"{mark} {Claim.Verdict.Name(claim.verdict).lower():10}"
    say((verdict, colour), one_line(claim.text), to=results)
    if claim.reason and claim.verdict != Claim.SUPPORTED:
        say((f"    {one_line(claim.reason)}", colour), to=results)
    for citation in claim.citations:
        source = sources.get(citation.source, Source())
        place = (source.url or source.title) + (f", page {citation.page}" if citation.page else "")
        say((f"    “{one_line(citation.quote)}” {one_line(place)}", "dim"), to=results)
    say(to=results)
