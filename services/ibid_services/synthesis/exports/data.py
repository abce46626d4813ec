"""The formats that programs read: Markdown, JSON and CSV."""

import csv
import io
from collections.abc import Iterator

from google.protobuf.json_format import MessageToJson

from ibid.v1.evidence_pb2 import Source
from ibid.v1.report_pb2 import Claim, Report
from ibid.v1.run_pb2 import Run

_COLUMNS = (
    *("number", "section", "claim", "verdict", "score", "reason"),
    *("source", "title", "url", "file_name", "published", "page", "quote"),
)
_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def as_markdown(run: Run) -> bytes:
    return run.report.markdown.encode()


def as_json(run: Run) -> bytes:
    text = MessageToJson(
        run,
        preserving_proto_field_name=True,
        always_print_fields_with_no_presence=True,
        ensure_ascii=False,
    )
    return f"{text}\n".encode()


def as_csv(run: Run) -> bytes:
    """A row for each citation of each claim, and one for a claim that cites nothing."""
    file = io.StringIO()
    # With every cell quoted, a spreadsheet that splits at semicolons cannot start one mid-text.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for row in _rows(run.report):
        writer.writerow([*map(_inert, row), *[""] * (len(_COLUMNS) - len(row))])
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel assumes a legacy encoding


def _rows(report: Report) -> Iterator[list[str]]:
    headings = {section.id: section.heading for section in report.sections}
    sources = {source.number: source for source in report.sources}
    for number, claim in enumerate(report.claims, 1):
        verdict, section = Claim.Verdict.Name(claim.verdict), headings.get(claim.section, "")
        score = f"{claim.score:.2f}" if claim.citations else ""
        row = [str(number), section, claim.text, verdict, score, claim.reason]
        if not claim.citations:
            yield row
        for cited in claim.citations:
            source = sources.get(cited.source, Source())
            about = [source.title, source.url, source.file_name, source.published]
            yield [*row, str(cited.source), *about, str(cited.page or ""), cited.quote]


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA) else cell
