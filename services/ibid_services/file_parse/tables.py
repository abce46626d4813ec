"""Rows of cells as blocks that name their columns: `City: Oslo; Founded: 1040`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise, zip_longest
from statistics import median_high
from typing import NamedTuple

from ibid.v1.file_parse_pb2 import Block

_NUMBER = re.compile(r"\W{0,3}\d[\d\s.,'’/:-]*(?:[eE][-+]?\d+)?\W{0,3}")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/–]\d{2,4}){0,2}")
_UNIT = re.compile(r"[(\[].{1,12}[)\]]|[$€£¥%°].{0,4}|[kMG]?(?:g|m|W|Wh)|USD|EUR|GBP")
_LOOKAHEAD_ROWS = 40
_LABEL_CHARACTERS = 200
_LAYOUT_CELL_CHARACTERS = 1000


class Row(NamedTuple):
    # A cell that spans columns or rows is repeated in each.
    cells: Sequence[str]
    links: Sequence[Block.Link] = ()


class Cell(NamedTuple):
    """A cell of a table in a document, which may hold anything."""

    blocks: Sequence[Block]
    columns: int = 1
    rows: int = 1
    # Whether the document marks it as a header.
    header: bool = False

    @property
    def text(self) -> str:
        return " ".join(" ".join(block.text for block in self.blocks).split())


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def are_labels(cells: Iterable[str]) -> bool:
    """Whether these could be the names of columns. Years and dates can; amounts cannot."""
    return all(
        len(cell) <= _LABEL_CHARACTERS and (not is_number(cell) or _PERIOD.fullmatch(cell))
        for cell in cells
    )


def row_text(names: Sequence[str], cells: Sequence[str]) -> str:
    pairs = zip_longest(names, cells, fillvalue="")
    if not names:
        return "; ".join(cell for cell in cells if cell)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def stacked(headers: Sequence[Sequence[str]]) -> list[str]:
    """One name for each column of a header that takes several rows."""
    columns = zip_longest(*headers, fillvalue="")
    return [" ".join(filter(None, dict.fromkeys(column))).rstrip(":") for column in columns]


def sheet(rows: Iterable[Row], page: int = 0) -> Iterator[Block]:
    """A grid with titles above it and empty rows in it, and perhaps more tables below."""
    rest = _noting_gaps(rows)
    opening = list(islice(rest, _LOOKAHEAD_ROWS))
    start, end = _header_rows([row.cells for row, _ in opening])
    for row, _ in opening[:start]:
        yield _caption(row, page)
    names = stacked([row.cells for row, _ in opening[start:end]])
    above: Sequence[str] = ()
    apart = False
    for row, after_gap in chain(opening[end:], rest):
        apart = apart or after_gap
        if len(names) > 1 and row.cells[0] and _is_lone(row.cells):
            yield _caption(row, page)
            continue
        if apart and _names_numbers(row.cells, above):
            if 2 * sum(map(bool, row.cells)) <= sum(map(bool, above)):  # the next table's caption
                yield _caption(row, page)
                continue
            names = stacked([row.cells])
        elif row.cells != names:  # exports repeat the header on each page
            yield Block(text=row_text(names, row.cells), page=page, links=row.links)
        above, apart = row.cells, False


def table(rows: Sequence[Sequence[Cell]], page: int = 0) -> Iterator[Block]:
    """A table in a document. One that only lays out the page is read as paragraphs."""
    rows = [row for row in rows if row]
    cells = [cell for row in rows for cell in row]
    if (
        len(rows) < 2
        or all(len(row) == 1 for row in rows)
        or any(len(cell.text) > _LAYOUT_CELL_CHARACTERS for cell in cells)
    ):
        yield from (block for cell in cells for block in cell.blocks)
        return
    grid = list(_spread(rows))
    marked = all(cell.header or not cell.text for cell in rows[0])
    if marked or not _are_pairs(grid):
        yield from sheet(grid, page)
        return
    for row in grid:
        text = ": ".join(cell.rstrip(":") for cell in _distinct(row.cells))
        yield Block(text=text, page=page, links=row.links)


def _caption(row: Row, page: int) -> Block:
    return Block(text=" ".join(_distinct(row.cells)), page=page, links=row.links)


def _is_lone(cells: Sequence[str]) -> bool:
    """Whether there is just one cell, which may be a title that spans the table."""
    filled = set(cells) - {""}
    return len(filled) == 1 and (cells.count(text := filled.pop()) == 1 or not is_number(text))


def _distinct(cells: Sequence[str]) -> list[str]:
    return [cell for cell, _ in groupby(cells) if cell]


def _noting_gaps(rows: Iterable[Row]) -> Iterator[tuple[Row, bool]]:
    """The rows that hold something, each with whether an empty one came before it."""
    gap = False
    for row in rows:
        if filled := any(row.cells):
            yield row, gap
        gap = not filled


def _header_rows(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """Where the header starts and ends. The two are equal if there is none."""
    widths = [1 if _is_lone(row) else sum(map(bool, row)) for row in rows]
    if not (wide := [width for width in widths if width > 1]):
        return 0, 0
    usual = median_high(wide)
    start = next(n for n, width in enumerate(widths) if width > usual / 2)
    if start and not are_labels(rows[start]) and not rows[start - 1][0]:
        start -= 1  # the corner of a narrow table is empty
    fuller = next((n for n in range(start + 1, len(rows) - 1) if widths[n] > 1), start)
    if rows[start][0] and widths[fuller] > widths[start] and are_labels(rows[fuller]):
        # The narrower row is a title with a comma in it, if the wider one heads numbers.
        start = start if are_labels(rows[fuller + 1]) else fuller
    if start + 1 == len(rows) or not are_labels(rows[start]):
        return start, start
    grouped = any(left and left == right for left, right in pairwise(rows[start]))
    below = rows[start + 1]
    units = not below[0] and all(_UNIT.fullmatch(cell) for cell in below if cell)
    two_rows = (grouped or units) and start + 2 < len(rows) and are_labels(below)
    return start, start + 1 + two_rows


def _names_numbers(cells: Sequence[str], above: Sequence[str]) -> bool:
    """Whether names stand where the table above has its numbers."""
    if not are_labels(cells):
        return False
    under = [cell for cell, over in zip(cells, above, strict=False) if cell and is_number(over)]
    placeholders = {"n/a", "na", "nan", "none", "null", "tbd", "unknown"}
    return bool(under) and all(
        any(map(str.isalnum, cell)) and cell.lower() not in placeholders for cell in under
    )


def _are_pairs(grid: Sequence[Row]) -> bool:
    """Two columns are labels and their values, unless a name heads a column of numbers."""
    if max(len(row.cells) for row in grid) != 2:
        return False
    first, *others = (row.cells[-1] for row in grid)
    return is_number(first) or not all(map(is_number, others))


def _spread(rows: Sequence[Sequence[Cell]]) -> Iterator[Row]:
    hanging: dict[int, tuple[str, int]] = {}  # by column: a text, and the last row that it spans
    for number, row in enumerate(rows):
        texts: list[str] = []
        for cell in (*row, Cell((), columns=0)):
            while (held := hanging.get(len(texts))) and held[1] >= number:
                texts.append(held[0])
            for _ in range(cell.columns):
                hanging[len(texts)] = cell.text, number + cell.rows - 1
                texts.append(cell.text)
        yield Row(texts, [link for cell in row for block in cell.blocks for link in block.links])
