"""Meaning that lies in a page's markup, written into its text before the markup is stripped."""

import re
from itertools import dropwhile, takewhile
from typing import Any

from lxml.etree import strip_elements
from lxml.html import Element

from ibid.text.rows import span, spread, stacked
from ibid.text.superscripts import raised

# A table with a header, and no table within it, holds data and does not lay out the page.
_DATA_TABLES = "//table[.//th and not(.//table)]"
# Repeating cells makes a page larger, so these bound by how much.
_WIDEST_SPAN, _DEEPEST_SPAN = 30, 1000
_LONGEST_REPEATED = 300
_MOST_CELLS = 100_000
_WIDEST_ROW = 1000  # trafilatura's time grows with the square of it
_CONTROL = re.compile("[\x00-\x1f\ufffe\uffff]")  # lxml parses these, and refuses to be given them


def spell_out(tree: Any) -> None:
    """Otherwise 10⁶ reads as 106, an old price runs into the new, and columns lose their names."""
    strip_elements(tree, "del", "s", "strike", with_tail=False)
    for superscript in tree.iter("sup"):
        for element in superscript.iter("sup", "a", "span"):
            if element.text and element.text.isprintable():
                element.text = raised(element.text)
    for row in tree.xpath(f"//tr[*[{_WIDEST_ROW}]]"):
        del row[_WIDEST_ROW:]
    room = _MOST_CELLS
    for table in tree.xpath(_DATA_TABLES):
        rows = [(row, list(row.iterchildren("td", "th"))) for row in table.iter("tr")]
        room -= sum(columns * depth for _, row in rows for _, columns, depth in map(_spans, row))
        if room > 0:
            _square([row for row in rows if row[1]])


def _square(rows: list[tuple[Any, list[Any]]]) -> None:
    """Gives every row a cell in each column, and the table a header of one row."""
    grid = list(spread(map(_spans, cells) for _, cells in rows))
    texts: dict[Any, str] = {}
    for (row, _), cells in zip(rows, grid, strict=True):
        if len(set(cells)) == 1:  # a title across the table
            cells[0].tag = "td"
            del cells[1:]
        row[:] = [_placed(cell, texts) for cell in cells]
    below_titles = dropwhile(lambda row: len(row) == 1, (row for row, _ in rows[:-1]))
    if len(header := list(takewhile(_is_header, below_titles))) > 1:
        names = stacked([[_text(cell) for cell in row] for row in header])
        header[0][:] = [_cell("th", name) for name in names]
        for row in header[1:]:
            row.drop_tree()


def _spans(cell: Any) -> tuple[Any, int, int]:
    return cell, span(cell.get("colspan"), _WIDEST_SPAN), span(cell.get("rowspan"), _DEEPEST_SPAN)


def _placed(cell: Any, texts: dict[Any, str]) -> Any:
    """The cell itself in the first place that it spans, and in the others its text."""
    if cell in texts:
        return _cell(cell.tag, texts[cell] if len(texts[cell]) <= _LONGEST_REPEATED else "")
    texts[cell] = _text(cell)
    cell.attrib.pop("colspan", None)
    cell.attrib.pop("rowspan", None)
    return cell


def _cell(tag: str, text: str) -> Any:
    cell = Element(tag)
    cell.text = text
    return cell


def _text(cell: Any) -> str:
    return " ".join(_CONTROL.sub(" ", " ".join(cell.itertext())).split())


def _is_header(row: Any) -> bool:
    return len(row) > 1 and all(cell.tag == "th" or not cell.text_content() for cell in row)
