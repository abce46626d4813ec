"""One claim, researched on the web."""

from ibid.cpu import compute
from ibid.errors import SearchFailed
from ibid.report.markdown import report_markdown
from ibid.rpc.peers import Peers
from ibid.v1.evidence_pb2 import Search
from ibid.v1.fact_check_pb2 import AuditResponse
from ibid.v1.report_pb2 import Claim, Report, Section
from ibid.v1.retrieval_pb2 import ReadPagesRequest, ReadPagesResponse
from ibid.v1.spending_pb2 import Spending
from ibid_services.fact_check.audit.shelf import Shelf
from ibid_services.fact_check.cascade import judge
from ibid_services.fact_check.crosscheck.second_opinion import second_opinion
from ibid_services.fact_check.crosscheck.witnesses import Witnesses
from ibid_services.fact_check.evidence import Excerpt
from ibid_services.fact_check.flaws.unknowns import Background
from ibid_services.fact_check.pacing import few_at_a_time
from ibid_services.fact_check.statement import Statement, mentioned

_PASSAGES_PER_PAGE = 3


async def research_claim(peers: Peers, text: str) -> AuditResponse:
    said = Statement(text)
    read = await peers.retrieval.ReadPages(ReadPagesRequest(queries=_queries(said)))
    _require_a_search(read)
    shelf = await compute(Shelf, dict(enumerate(read.pages, 1)))
    excerpts = [e for n in shelf.sources for e in shelf.search(text, [n], _PASSAGES_PER_PAGE)]
    verdicts = await few_at_a_time(_on_passage(said, excerpt, shelf) for excerpt in excerpts)
    verdicts.sort(key=lambda verdict: -verdict.score)
    if all(verdict.verdict == Claim.UNCERTAIN for verdict in verdicts):
        await second_opinion(peers, verdicts[:_PASSAGES_PER_PAGE], excerpts, Spending())

    report = Report(sources=shelf.sources.values())
    finding = _weigh(report, verdicts, await compute(Witnesses, excerpts))
    section = report.sections.add(id="claim", kind=Section.ANSWER)
    report.claims[0].text, report.claims[0].section = text, section.id
    report.receipt.searches.extend(read.searches)
    report.receipt.unopened.extend(read.unopened)
    report.gaps.extend(dict.fromkeys(search.problem for search in read.searches if search.problem))
    report.gaps.extend(f"{page.name} could not be opened. {page.reason}" for page in read.unopened)
    report.markdown = report_markdown(report)
    return AuditResponse(report=report, snapshots=shelf.snapshots, finding=finding)


def _queries(said: Statement) -> list[str]:
    """Also without its figures, or a wrong one would find only the pages that repeat it."""
    words = (
        w.text for w in said.words if not any(f.start <= w.start < f.end for f in said.figures)
    )
    return [said.text, " ".join(words)] if said.figures else [said.text]


def _require_a_search(read: ReadPagesResponse) -> None:
    if not any(search.outcome in (Search.FOUND, Search.NOTHING_FOUND) for search in read.searches):
        problems = " ".join(dict.fromkeys(search.problem for search in read.searches))
        raise SearchFailed("The claim could not be researched, since no search worked.", problems)


async def _on_passage(said: Statement, excerpt: Excerpt, shelf: Shelf) -> Claim:
    title = Statement(shelf.sources[excerpt.passage.source].title)
    verdict = await judge(said, [excerpt], Background(subject=[title], complete=False))
    verdict.text = said.text
    # A search also finds pages that say a like thing of something else.
    subject = said.capitalized[:2]
    off_subject = subject and mentioned(subject, title.mentions | excerpt.text.mentions) < 1
    if verdict.verdict == Claim.REJECTED and off_subject:
        verdict.verdict = Claim.UNCERTAIN
    return verdict


def _weigh(
    report: Report, verdicts: list[Claim], witnesses: Witnesses
) -> "AuditResponse.Finding.ValueType":
    """Gives the report its claim. The side with more independent sources wins."""
    backing, against = (
        _one_each(verdicts, v, witnesses) for v in (Claim.SUPPORTED, Claim.REJECTED)
    )
    winners, losers = sorted((backing, against), key=len, reverse=True)
    tied = len(winners) == len(losers)
    if losers:
        why = f"The first is stronger: {len(winners)} independent sources, against {len(losers)}."
        report.contradictions.add(
            stronger=winners[0].citations[0],
            weaker=losers[0].citations[0],
            reason="Neither has clearly stronger evidence." if tied else why,
        )
    if tied:
        reason = "The sources disagree." if losers else "No page that was read settles it."
        report.claims.add(verdict=Claim.UNCERTAIN, reason=reason)
        return AuditResponse.NOT_FOUND
    report.claims.append(winners[0])
    report.claims[0].citations.extend(c for other in winners[1:] for c in other.citations)
    return AuditResponse.SUPPORTED if winners is backing else AuditResponse.CONTRADICTED


def _one_each(verdicts: list[Claim], wanted: int, witnesses: Witnesses) -> list[Claim]:
    best: dict[int, Claim] = {}
    for verdict in verdicts:
        if verdict.verdict == wanted:
            best.setdefault(witnesses.origin(verdict.citations[0].source), verdict)
    return list(best.values())
