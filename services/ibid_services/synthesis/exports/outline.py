"""A report as plain values in reading order, which text, HTML, PDF and DOCX each lay out."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal
from urllib.parse import quote

from ibid.report import (
    Bullets,
    Paragraph,
    blocks_of,
    cited_sources,
    claims_by_section,
    describe_source,
    mark_of,
    place_of,
    tally,
)
from ibid.v1.evidence_pb2 import Source
from ibid.v1.report_pb2 import Citation, Claim, Contradiction, Report, Section
from ibid.v1.run_pb2 import Run

# XML cannot hold most of these, and no font draws them.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ue000-\uf8ff\ufdd0-\ufdef\ufeff\ufffe\uffff]"
)
_SECTIONS_FOR_A_COVER = 3


@dataclass(frozen=True)
class Cite:
    source: int
    # What goes inside the brackets.
    place: str
    page: int
    title: str
    quote: str


@dataclass(frozen=True)
class Sentence:
    text: str
    cites: list[Cite] = field(default_factory=list)
    mark: str = ""
    # Whether the mark is a warning, rather than a label.
    doubtful: bool = False
    # Why it has its mark.
    reason: str = ""
    cells: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Reference:
    number: int
    title: str
    url: str
    details: str


@dataclass(frozen=True)
class Block:
    kind: Literal["paragraph", "list", "table", "code", "sources"]
    # The sentences of a paragraph, of each item of a list, or of each row of a table.
    items: list[list[Sentence]] = field(default_factory=list)
    rtl: bool = False
    columns: list[str] = field(default_factory=list)
    code: str = ""
    language: str = ""


@dataclass(frozen=True)
class Part:
    heading: str
    blocks: list[Block]


@dataclass(frozen=True)
class Outline:
    title: str
    # Empty if the title says the same.
    question: str
    date: str
    tally: str
    notices: list[str]
    parts: list[Part]
    sources: list[Reference]
    language: str
    rtl: bool
    # Whether it is long enough for a cover and a table of contents.
    long: bool


def outline_of(run: Run) -> Outline:
    report = run.report
    sources = [_reference(source, report) for source in cited_sources(report)]
    titles = {source.number: source.title for source in sources}
    claims = claims_by_section(report)
    body = [
        Part(_line(section.heading), blocks)
        for section in report.sections
        if (blocks := list(_blocks(section, claims[section.id], titles)))
    ]
    closing = [
        _listed("Contradictions", [_contradiction(c, titles) for c in report.contradictions]),
        _listed("Limitations", [[Sentence(_line(gap))] for gap in report.gaps]),
        Part("Sources", [Block("sources")] if sources else []),
        _listed("Ask next", [[Sentence(_line(question))] for question in report.follow_ups]),
    ]
    title, question = _line(report.title or run.question), _line(run.question)
    return Outline(
        title=title,
        question="" if question.casefold() == title.casefold() else question,
        date=run.created.ToDatetime().date().isoformat() if run.HasField("created") else "",
        tally=tally(report),
        notices=[_line(notice) for notice in report.notices],
        parts=[*body, *(part for part in closing if part.blocks)],
        sources=sources,
        language=report.language if re.fullmatch("[a-z]{2,3}", report.language) else "en",
        rtl=is_right_to_left(" ".join([title, *(claim.text for claim in report.claims[:10])])),
        long=len(body) >= _SECTIONS_FOR_A_COVER,
    )


def is_right_to_left(text: str) -> bool:
    if text.isascii():
        return False
    directions = [unicodedata.bidirectional(character) for character in text]
    return 2 * (directions.count("R") + directions.count("AL")) > directions.count("L")


def _blocks(section: Section, claims: Iterable[Claim], titles: dict[int, str]) -> Iterator[Block]:
    def sentences(claims: list[Claim]) -> list[Sentence]:
        return [_sentence(claim, titles) for claim in claims]

    for block in blocks_of(claims):
        if isinstance(block, Paragraph):
            yield _block("paragraph", [sentences(block.claims)])
        elif isinstance(block, Bullets):
            yield _block("list", [sentences(item) for item in block.items])
        else:
            rows = sentences(block.rows)
            columns = [_line(name) for name in block.columns]
            width = max(len(columns), *(len(row.cells) for row in rows))
            for cells in (columns, *(row.cells for row in rows)):
                cells += [""] * (width - len(cells))
            yield _block("table", [[row] for row in rows], [*columns, "Source"])
    for code in section.code:
        language = re.sub(r"[^\w+#-]", "", code.language)
        yield Block("code", code=_UNPRINTABLE.sub("", code.text), language=language)


def _block(
    kind: Literal["paragraph", "list", "table"],
    items: list[list[Sentence]],
    columns: Iterable[str] = (),
) -> Block:
    text = " ".join(sentence.text for item in items for sentence in item)
    return Block(kind, items, is_right_to_left(text), list(columns))


def _listed(heading: str, items: list[list[Sentence]]) -> Part:
    return Part(heading, [_block("list", items)] if items else [])


def _sentence(claim: Claim, titles: dict[int, str]) -> Sentence:
    mark, cells = _line(mark_of(claim)), [_line(cell) for cell in claim.cells]
    reason = _line(claim.reason) if mark else ""
    doubtful = claim.verdict in (Claim.UNCERTAIN, Claim.REJECTED)
    cites = _cites(claim.citations, titles)
    return Sentence(_line(claim.text), cites, mark, doubtful, reason, cells)


def _cites(citations: Iterable[Citation], titles: dict[int, str]) -> list[Cite]:
    """One for each source and page, however many passages are cited there."""
    cites = []
    ordered = sorted(citations, key=lambda citation: (citation.source, citation.page))
    for place, (first, *more) in groupby(ordered, place_of):
        quotes = " … ".join(dict.fromkeys(_line(each.quote) for each in (first, *more)))
        cites.append(Cite(first.source, place, first.page, titles.get(first.source, ""), quotes))
    return cites


def _contradiction(found: Contradiction, titles: dict[int, str]) -> list[Sentence]:
    return [
        Sentence(f"“{_line(found.stronger.quote)}”", _cites([found.stronger], titles)),
        Sentence(f"But: “{_line(found.weaker.quote)}”", _cites([found.weaker], titles)),
        Sentence(_line(found.reason)),
    ]


def _reference(source: Source, report: Report) -> Reference:
    on_the_web = source.url.lower().startswith(("http://", "https://"))
    return Reference(
        number=source.number,
        title=_line(source.title or source.file_name or source.url),
        url=quote(source.url, safe=":/?#@!$&()*+,;=%~[]") if on_the_web else "",
        details=_line(describe_source(source, report)),
    )


def _line(text: str) -> str:
    return _UNPRINTABLE.sub("", " ".join(text.split()))
