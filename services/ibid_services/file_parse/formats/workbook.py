"""Spreadsheets. A sheet counts as a page, and its name as a heading."""

import io
from collections.abc import Callable, Iterator
from datetime import datetime, time, timedelta

from office_oxide import OfficeOxideError
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum

from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import Document, Job, tidy
from ibid_services.file_parse.formats.cell_formats import (
    PLAIN,
    Format,
    SheetFormats,
    formats_of,
    formats_unknown,
)
from ibid_services.file_parse.tables import Row, sheet


def read(data: bytes, job: Job) -> Document:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise job.locked() from None
    warnings: list[str] = []
    try:
        formats = formats_of(data)
    except OfficeOxideError:
        formats = formats_unknown
        warnings.append("Its percentages are read as fractions. Save it as XLSX.")
    return Document(_blocks(workbook, formats, warnings), warnings=warnings)


def _blocks(
    workbook: CalamineWorkbook, formats_in: Callable[[str], SheetFormats], warnings: list[str]
) -> Iterator[Block]:
    for page, about in enumerate(workbook.sheets_metadata, 1):
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        if (formats := formats_in(about.name)).uncalculated:
            warnings.append(
                f"Formulas in the sheet {tidy(about.name)} were saved without their results. "
                "Open the file in a spreadsheet program, and save it again."
            )
        blocks = sheet(_rows(workbook.get_sheet_by_name(about.name), formats), page)
        if first := next(blocks, None):
            yield Block(text=tidy(about.name), page=page, heading=True)
            yield first
            yield from blocks


def _rows(cells: CalamineSheet, formats: SheetFormats) -> Iterator[Row]:
    if not cells.start:
        return
    top, left = cells.start
    grid, merged = [], set[int]()
    for number, values in enumerate(cells.to_python(), top):
        special = formats.cells.pop(number, {})
        grid.append([_shown(value, special.get(n, PLAIN)) for n, value in enumerate(values, left)])
    for (first_row, first), (last_row, last) in cells.merged_cell_ranges or ():
        rows = grid[first_row - top : last_row - top + 1] if first_row >= top else []
        if rows and 0 <= (start := first - left) < len(rows[0]):
            text, end = rows[0][start], min(last - left + 1, len(rows[0]))
            for row in rows:
                row[start:end] = [text] * (end - start)
            merged.update(range(first_row, first_row + len(rows)))
    yield from (Row(row, merged=number in merged) for number, row in enumerate(grid, top))


def _shown(value: object, style: Format) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float() | int():
            return style.shown(value)
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return tidy(str(value))
