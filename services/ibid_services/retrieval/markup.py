"""Meaning that lies in a page's markup, written into its text before the markup is stripped."""

from itertools import takewhile
from typing import Any

from ibid.text.rows import span, spread, stacked
from ibid.text.superscripts import raised

_STRUCK = "//del | //s | //strike"
# A table with a header, and no table within it, holds data and does not lay out the page.
_DATA_TABLES = "//table[.//th and not(.//table)]"
# Repeating cells makes a page larger, so these bound by how much.
_WIDEST_SPAN, _DEEPEST_SPAN = 30, 1000
_LONGEST_REPEATED = 300
_MOST_CELLS = 100_000


def spell_out(tree: Any) -> None:
    """Otherwise 10⁶ reads as 106, an old price runs into the new, and columns lose their names."""
    for struck in tree.xpath(_STRUCK):
        struck.drop_tree()
    for superscript in tree.iter("sup"):
        for element in superscript.iter("sup", "a", "span"):
            element.text = element.text and raised(element.text)
    room = _MOST_CELLS
    for table in tree.xpath(_DATA_TABLES):
        rows = [(row, row.xpath("td | th")) for row in table.iter("tr")]
        room -= sum(columns * depth for _, row in rows for _, columns, depth in map(_spans, row))
        if room > 0:
            _square([row for row in rows if row[1]])


def _square(rows: list[tuple[Any, list[Any]]]) -> None:
    """Gives every row a cell in each column, and the table a header of one row."""
    grid = list(spread(map(_spans, cells) for _, cells in rows))
    for (row, _), cells in zip(rows, grid, strict=True):
        if len(set(cells)) == 1:  # a title across the table
            cells[0].tag = "td"
            del cells[1:]
        row[:] = [
            _single(cell, cell.getparent() is row and cell not in cells[:n])
            for n, cell in enumerate(cells)
        ]
    titled = next((n for n, cells in enumerate(grid) if len(cells) > 1), 0)
    header = list(takewhile(_is_header, (row for row, _ in rows[titled:-1])))
    if len(header) > 1:
        names = stacked([[" ".join(" ".join(c.itertext()).split()) for c in row] for row in header])
        for row in header[1:]:
            row.drop_tree()
        header[0][:] = [header[0].makeelement("th") for _ in names]
        for cell, name in zip(header[0], names, strict=True):
            cell.text = name


def _spans(cell: Any) -> tuple[Any, int, int]:
    return cell, span(cell.get("colspan"), _WIDEST_SPAN), span(cell.get("rowspan"), _DEEPEST_SPAN)


def _single(cell: Any, first: bool) -> Any:
    """The cell itself in the first place that it spans, and in the others its text."""
    cell.attrib.pop("colspan", None)
    cell.attrib.pop("rowspan", None)
    if first:
        return cell
    copy = cell.makeelement(cell.tag)
    copy.text = text if len(text := " ".join(cell.itertext())) <= _LONGEST_REPEATED else ""
    return copy


def _is_header(row: Any) -> bool:
    return len(row) > 1 and all(cell.tag == "th" or not cell.text_content() for cell in row)
