"""How sources are named."""

from ibid.v1.evidence_pb2 import Source
from ibid.v1.report_pb2 import Citation, Report


def describe_source(source: Source, report: Report) -> str:
    """What follows a source's title in the list: its site or file, its date, the pages cited."""
    citations = (citation for claim in report.claims for citation in claim.citations)
    pages = sorted({c.page for c in citations if c.source == source.number and c.page})
    parts = [source.domain or source.file_name, source.published]
    if pages:
        parts.append(f"{'p.' if len(pages) == 1 else 'pp.'} {', '.join(map(str, pages))}")
    return ", ".join(part for part in parts if part and part != source.title)


def place_of(citation: Citation) -> str:
    """What goes inside a citation's brackets."""
    return f"{citation.source}, p. {citation.page}" if citation.page else str(citation.source)
