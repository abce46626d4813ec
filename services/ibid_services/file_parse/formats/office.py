"""DOC, PPT and PPTX, from the tree that office-oxide makes of them. A slide counts as a page."""

import re
from base64 import b64decode
from collections.abc import Iterator
from typing import Any

import office_oxide

from ibid.text.superscripts import raised
from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import Document, Job, iso_date
from ibid_services.file_parse.formats import kind_of
from ibid_services.file_parse.formats.picture import figure
from ibid_services.file_parse.inline import Runs
from ibid_services.file_parse.ocr import Scanner
from ibid_services.file_parse.symbols import as_drawn
from ibid_services.file_parse.tables import Cell, table

_LOCKED = re.compile("encrypt|password", re.I)


def read(data: bytes, job: Job) -> Document:
    kind = kind_of(data, job)
    try:
        with office_oxide.Document.from_bytes(data, kind) as file:  # type: ignore[arg-type]
            tree = file.to_ir()
    except office_oxide.OfficeOxideError as error:
        raise job.locked() if _LOCKED.search(str(error)) else job.damaged() from None
    walk = _Walk(Scanner(job))
    blocks = [
        block
        for number, section in enumerate(tree["sections"], 1)
        for block in walk.blocks(section, 0 if kind == "doc" else number)
    ]
    about = tree["metadata"]
    published = iso_date(about.get("modified", ""))
    return Document(blocks, about.get("title", ""), published, walk.scanner.warnings())


class _Walk:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self._pictures: set[str] = set()  # a background recurs on every slide

    def blocks(self, node: object, page: int) -> Iterator[Block]:
        match node:
            case {"type": "paragraph" | "heading" as kind, "content": content}:
                yield from _paragraph(content).flush(page, heading=kind == "heading")
            case {"type": "table", "rows": rows}:
                yield from table([list(self._cells(row, page)) for row in rows], page)
            case {"type": "image", "data": str(data)} if data not in self._pictures:
                self._pictures.add(data)
                yield from figure(b64decode(data), self.scanner, page)
            case dict():  # lists, text boxes, notes, headers and footers
                yield from self.blocks(list(node.values()), page)
            case list():
                for child in node:
                    yield from self.blocks(child, page)

    def _cells(self, row: dict[str, Any], page: int) -> Iterator[Cell]:
        for cell in row["cells"]:
            blocks = list(self.blocks(cell["content"], page))
            yield Cell(blocks, cell["col_span"], cell["row_span"], bool(row.get("is_header")))


def _paragraph(content: list[dict[str, Any]]) -> Runs:
    runs = Runs()
    for run in (run for run in content if not run.get("strikethrough")):
        text = run.get("text", " " if run["type"] == "line_break" else "")
        text = as_drawn(text, run.get("font_name") or "")
        runs.parts.append(raised(text) if run.get("vertical_align") == "superscript" else text)
        runs.link(len(runs.parts) - 1, run.get("hyperlink") or "")
    return runs
