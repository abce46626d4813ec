"""Each sentence of someone else's report, judged on the pages that it cites."""

from collections.abc import Sequence
from itertools import groupby

from ibid.cpu import compute
from ibid.errors import InvalidInput, TooLarge
from ibid.report.markdown import report_markdown
from ibid.rpc.peers import Peers
from ibid.v1.evidence_pb2 import Source
from ibid.v1.fact_check_pb2 import AuditResponse
from ibid.v1.file_parse_pb2 import Block
from ibid.v1.report_pb2 import Claim, Report
from ibid.v1.retrieval_pb2 import ReadPagesRequest, ReadPagesResponse
from ibid.v1.spending_pb2 import Spending
from ibid_services.fact_check.audit.citing import Cited, Document
from ibid_services.fact_check.audit.shelf import Shelf
from ibid_services.fact_check.crosscheck.second_opinion import second_opinion
from ibid_services.fact_check.drafts import Desk, Sentence, check_sentence
from ibid_services.fact_check.flaws.unknowns import Background
from ibid_services.fact_check.pacing import few_at_a_time
from ibid_services.fact_check.statement import Statement

_MOST_SENTENCES, _MOST_ADDRESSES = 3000, 200
_PASSAGES = 4


async def audit_document(peers: Peers, blocks: Sequence[Block]) -> AuditResponse:
    document = await compute(Document, blocks)
    _validate(document)
    read = ReadPagesResponse()
    if document.addresses:
        read = await peers.retrieval.ReadPages(ReadPagesRequest(urls=document.addresses))
    numbers = {url: number for number, url in enumerate(document.addresses, 1)}
    shelf = await compute(Shelf, {numbers[page.source.url]: page for page in read.pages})

    previous = ["", *(sentence.text for sentence in document.sentences)]
    pairs = zip(document.sentences, previous, strict=False)
    claims = await few_at_a_time(_verdict(sentence, before, shelf) for sentence, before in pairs)
    as_cited = [
        claim
        for claim, sentence in zip(claims, document.sentences, strict=True)
        if {citation.source for citation in claim.citations} <= set(sentence.sources)
    ]
    await second_opinion(peers, as_cited, shelf.excerpts, Spending(), private=True)

    report = _laid_out(document, claims)
    report.sources.extend(
        shelf.sources.get(number) or Source(number=number, url=url, title=url)
        for url, number in numbers.items()
    )
    report.receipt.unopened.extend(read.unopened)
    report.gaps.extend(f"{page.name} could not be opened. {page.reason}" for page in read.unopened)
    if not document.addresses:
        report.gaps.append("The text cites no web address, so nothing in it could be checked.")
    report.markdown = await compute(report_markdown, report)
    return AuditResponse(report=report, snapshots=shelf.snapshots)


def _validate(document: Document) -> None:
    if not document.sentences:
        raise InvalidInput("The text has no sentences to check.", "Give a report in prose.")
    if len(document.sentences) > _MOST_SENTENCES or len(document.addresses) > _MOST_ADDRESSES:
        raise TooLarge(
            f"The text has {len(document.sentences):,} sentences and cites "
            f"{len(document.addresses):,} addresses.",
            f"Audit it in parts of at most {_MOST_SENTENCES:,} and {_MOST_ADDRESSES}.",
        )


async def _verdict(sentence: Cited, previous: str, shelf: Shelf) -> Claim:
    """A sentence that cites nothing may rest on any page. One that cites answers for its choice."""
    opened = [number for number in sentence.sources if number in shelf.sources]
    all_read = len(opened) == len(sentence.sources) and not sentence.dangling
    if not opened and not all_read:
        problem = "could not be opened" if sentence.sources else "has no web address"
        return Claim(verdict=Claim.UNCERTAIN, reason=f"What it cites {problem}.")
    if not opened:
        return await _on_pages(sentence, previous, shelf, [])
    claim = await _on_pages(sentence, previous, shelf, opened, complete=all_read)
    if claim.verdict != Claim.SUPPORTED and len(opened) < len(shelf.sources):
        elsewhere = await _on_pages(sentence, previous, shelf, [])
        others = {citation.source for citation in elsewhere.citations} - set(opened)
        if elsewhere.verdict == Claim.SUPPORTED and others:
            elsewhere.verdict = Claim.UNCERTAIN
            elsewhere.reason = f"What it cites does not support it, but source {min(others)} does."
            return elsewhere
    return claim


async def _on_pages(
    sentence: Cited, previous: str, shelf: Shelf, cited: list[int], complete: bool = False
) -> Claim:
    excerpts = await compute(shelf.search, sentence.text, cited or shelf.sources, _PASSAGES)
    pages = [excerpt.text for excerpt in shelf.pages(cited) or excerpts]
    titles = [Statement(shelf.sources[excerpt.passage.source].title) for excerpt in excerpts]
    draft = Sentence(
        text=sentence.text,
        cited=range(len(excerpts)) if cited else (),
        previous=previous,
        cells=sentence.cells.values(),
    )
    return await check_sentence(draft, Desk(excerpts, Background(pages, titles, complete)))


def _laid_out(document: Document, claims: list[Claim]) -> Report:
    report = Report(title=document.title)
    pairs = zip(document.sentences, claims, strict=True)
    for heading, members in groupby(pairs, lambda pair: pair[0].heading):
        section = report.sections.add(id=f"part-{len(report.sections) + 1}", heading=heading)
        for position, (sentence, claim) in enumerate(members):
            claim.text, claim.section = sentence.text, section.id
            claim.position, claim.block = position, sentence.block
            if sentence.cells:
                _as_row(claim, sentence.cells, report.claims[-1] if position else None)
            report.claims.append(claim)
    return report


def _as_row(claim: Claim, cells: dict[str, str], above: Claim | None) -> None:
    claim.form, claim.text = Claim.TABLE_ROW, " | ".join(cells.values())
    claim.columns[:], claim.cells[:] = list(cells), list(cells.values())
    if above and above.columns == claim.columns:
        claim.block = above.block
