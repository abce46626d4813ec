"""Spreadsheets. A sheet counts as a page, and its name as a heading."""

import io
from collections.abc import Iterator
from datetime import datetime, time

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum

from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import Document, Job, tidy
from ibid_services.file_parse.tables import Row, sheet


def read(data: bytes, job: Job) -> Document:
    try:
        return Document(_blocks(CalamineWorkbook.from_filelike(io.BytesIO(data))))
    except PasswordError:
        raise job.locked() from None


def _blocks(workbook: CalamineWorkbook) -> Iterator[Block]:
    for page, about in enumerate(workbook.sheets_metadata, 1):
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        blocks = sheet(_rows(workbook.get_sheet_by_name(about.name)), page)
        if first := next(blocks, None):
            yield Block(text=tidy(about.name), page=page, heading=True)
            yield first
            yield from blocks


def _rows(cells: CalamineSheet) -> Iterator[Row]:
    if not cells.start:
        return
    grid = [[_shown(value) for value in row] for row in cells.to_python()]
    top, left = cells.start
    for (first_row, first), (last_row, last) in cells.merged_cell_ranges or ():
        rows = grid[first_row - top : last_row - top + 1] if first_row >= top else []
        if rows and 0 <= (start := first - left) < len(rows[0]):
            text, end = rows[0][start], min(last - left + 1, len(rows[0]))
            for row in rows:
                row[start:end] = [text] * (end - start)
    yield from map(Row, grid)


def _shown(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"  # the digits that a spreadsheet keeps
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return tidy(str(value))
