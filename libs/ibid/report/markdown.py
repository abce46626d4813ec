"""A report as Markdown. Every word from a user, page or model is escaped, and so stays text."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from ibid.report.blocks import Block, Bullets, Paragraph, blocks_of, claims_by_section
from ibid.report.marks import cited_sources, mark_of, tally
from ibid.report.references import describe_source, place_of
from ibid.v1.evidence_pb2 import Source
from ibid.v1.report_pb2 import Claim, Code, Report, Section

_INLINE = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_OPENING = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=-]))")


def escape(text: str) -> str:
    return _OPENING.sub(r"\1\\", _INLINE.sub(r"\\\g<0>", " ".join(text.split())))


def with_markdown(report: Report) -> Report:
    """Fills in the Markdown of the report and of each section."""
    claims = claims_by_section(report)
    for section in report.sections:
        section.markdown = section_markdown(section, claims[section.id])
    report.markdown = report_markdown(report)
    return report


def report_markdown(report: Report) -> str:
    claims = claims_by_section(report)
    parts = [
        f"# {escape(report.title)}" if report.title else "",
        f"*{line}*" if (line := tally(report)) else "",
        *(f"> {escape(notice)}" for notice in report.notices),
        *(section_markdown(section, claims[section.id]) for section in report.sections),
        _listed("Contradictions", _contradictions(report)),
        _listed("Limitations", map(escape, report.gaps)),
        _listed("Sources", (_source(source, report) for source in cited_sources(report))),
        _listed("Ask next", map(escape, report.follow_ups)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def section_markdown(section: Section, claims: Iterable[Claim]) -> str:
    body = [*map(_block, blocks_of(claims)), *map(_code, section.code)]
    heading = [f"## {escape(section.heading)}"] if section.heading and body else []
    return "\n\n".join([*heading, *body])


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return _sentences(block.claims)
    if isinstance(block, Bullets):
        return "\n".join(f"- {_sentences(item)}" for item in block.items)
    rows = [
        [*map(escape, block.columns), "Source"],
        ["---"] * (len(block.columns) + 1),
        *([*map(escape, row.cells), _marks(row).strip()] for row in block.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _sentences(claims: list[Claim]) -> str:
    return " ".join(escape(claim.text) + _marks(claim) for claim in claims)


def _marks(claim: Claim) -> str:
    cited = "".join(f"[{place}]" for place in dict.fromkeys(map(place_of, claim.citations)))
    mark = mark_of(claim)
    return (f" {cited}" if cited else "") + (f" *({escape(mark)})*" if mark else "")


def _code(code: Code) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code.text))])
    language = re.sub(r"[^\w+#-]", "", code.language)
    return f"{fence}{language}\n{code.text}\n{fence}"


def _contradictions(report: Report) -> Iterator[str]:
    for found in report.contradictions:
        sides = (f"“{escape(s.quote)}” [{place_of(s)}]" for s in (found.stronger, found.weaker))
        yield f"{' but '.join(sides)}. {escape(found.reason)}"


def _source(source: Source, report: Report) -> str:
    title = escape(source.title or source.file_name or source.url)
    if source.url.lower().startswith(("http://", "https://")):
        title = f"[{title}]({quote(source.url, safe=':/?#@!$&*+,;=%~')})"
    details = escape(describe_source(source, report))
    return f"[{source.number}] {title}" + (f" ({details})" if details else "")


def _listed(heading: str, items: Iterable[str]) -> str:
    lines = "\n".join(f"- {item}" for item in items)
    return f"## {heading}\n\n{lines}" if lines else ""
