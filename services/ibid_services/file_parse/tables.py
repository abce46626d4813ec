"""Rows of cells as blocks that name their columns: `City: Oslo; Founded: 1040`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise
from statistics import median_high
from typing import NamedTuple

from ibid.text.rows import row_text, spread, stacked
from ibid.v1.file_parse_pb2 import Block

_NUMBER = re.compile(r"\W{0,3}\d[\d\s.,'’/:-]*(?:[eE][-+]?\d+)?\W{0,3}")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/–]\d{2,4}){0,2}")
_UNIT = re.compile(r"[(\[].{1,12}[)\]]|[$€£¥%°].{0,4}|[kMG]?(?:g|m|W|Wh)|USD|EUR|GBP")
_NO_VALUE = re.compile(
    r"n[./]?[ad]\.?|nan|nil|none|null|tb[acd]|unknown|missing|absent|pending|closed|free"
    r"|not .*|#.+",
    re.IGNORECASE,
)
_LOOKAHEAD_ROWS = 40
_LABEL_CHARACTERS = 200
_LAYOUT_CELL_CHARACTERS = 1000


class Row(NamedTuple):
    # A cell that spans columns or rows is repeated in each.
    cells: Sequence[str]
    links: Sequence[Block.Link] = ()
    merged: bool = False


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


def sheet(rows: Iterable[Row], page: int = 0) -> Iterator[Block]:
    """A grid with titles above it and empty rows in it, and perhaps more tables below."""
    rest = _noting_gaps(rows)
    opening = list(islice(rest, _LOOKAHEAD_ROWS))
    start, end = _header_rows([row.cells for row, _ in opening])
    header = [row.cells for row, _ in opening[start:end]]
    if start and len(header) == 1 and (groups := _groups(opening[start - 1][0].cells, header[0])):
        header, start = [groups, *header], start - 1
    for row, _ in opening[:start]:
        yield _caption(row, page)
    names = stacked(header)
    above: Sequence[str] = ()
    # Where every row is followed by an empty one, a gap announces nothing.
    spaced = len(opening) > end + 1 and all(after_gap for _, after_gap in opening[end:])
    apart = False
    for row, after_gap in chain(opening[end:], rest):
        apart = apart or (after_gap and not spaced)
        lone = _is_lone(row.cells) if row.merged else not any(row.cells[1:])
        if len(names) > 1 and row.cells[0] and lone:
            yield _caption(row, page)
            continue
        if apart and _names_numbers(row.cells, above, names):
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


def _groups(above: Sequence[str], names: Sequence[str]) -> list[str]:
    """CSV cannot merge cells, so the name over several like columns stands in the first alone."""
    filled = [name for name in names if name]
    if len(set(filled)) == len(filled) or len(set(above) - {""}) < 2:
        return []
    groups = [""]
    for cell in above:
        groups.append(cell or groups[-1])
    return groups[1:]


def _names_numbers(cells: Sequence[str], above: Sequence[str], names: Sequence[str]) -> bool:
    """Whether names, written like those of the table above, stand where it has its numbers."""
    if not are_labels(cells):
        return False
    under = [cell for cell, over in zip(cells, above, strict=False) if cell and is_number(over)]
    if all(map(str.islower, under)) and not any(map(str.islower, names)):
        return False
    return bool(under) and all(
        any(map(str.isalnum, cell)) and not _NO_VALUE.fullmatch(cell) for cell in under
    )


def _are_pairs(grid: Sequence[Row]) -> bool:
    """Two columns are labels and their values, unless a name heads a column of numbers."""
    if max(len(row.cells) for row in grid) != 2:
        return False
    first, *others = (row.cells[-1] for row in grid)
    return is_number(first) or not all(map(is_number, others))


def _spread(rows: Sequence[Sequence[Cell]]) -> Iterator[Row]:
    texts = spread(((cell.text, cell.columns, cell.rows) for cell in row) for row in rows)
    for row, cells in zip(rows, texts, strict=True):
        links = [link for cell in row for block in cell.blocks for link in block.links]
        yield Row(cells, links, merged=any(cell.columns > 1 for cell in row))
