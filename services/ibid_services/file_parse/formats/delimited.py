"""CSV and its relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from statistics import mean

from ibid_services.file_parse.document import Document, tidy
from ibid_services.file_parse.tables import Row, sheet

_SEPARATORS = "\t;|,"  # on a tie the comma loses, since it also serves as a decimal mark
_DECLARATION = re.compile(r'"?sep=(.)"?\n', re.I)  # Excel's way to name the separator
_LINE = re.compile(r".*\n|.+")
_ONE_VALUE = re.compile(r"\W?\d[\d.]*(?:,\d+|(?:,\d{3})+(?:\.\d+)?)|[^,;|\t]+, [^,;|\t]+")
_SAMPLE_ROWS = 100


def separator(sample: str, *, expected: bool) -> str:
    """The character that cuts most lines into the same number of cells, if this is a table."""
    if declared := _DECLARATION.match(sample):
        return declared[1]
    if _is_one_column(sample):
        return ""
    agreement = {mark: _agreement(sample, mark, expected) for mark in _SEPARATORS}
    best = max(agreement, key=agreement.__getitem__)
    return best if agreement[best] > (0 if expected else 0.7) else ""


def read_delimited(text: str, separator: str) -> Document:
    declared = _DECLARATION.match(text)
    rows = _rows(text[declared.end() :] if declared else text, separator)
    return Document(sheet(Row([tidy(cell) for cell in row]) for row in rows))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    """A stray quotation mark costs only its own line, and does not swallow those that follow."""
    csv.field_size_limit(len(text) + 1)
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    lines, start = _LINE.findall(text), 0
    while start < len(lines):
        reader, done = read(map(lines.__getitem__, range(start, len(lines))), strict=True), 0
        try:
            for row in reader:
                done = reader.line_num
                yield row
            return
        except csv.Error:
            line = lines[start + done]
            yield from read([line], quoting=csv.QUOTE_NONE) if line.count('"') % 2 else read([line])
            start += done + 1


def _is_one_column(sample: str) -> bool:
    """Under a header that has no comma, `1,5` is one number and `Smith, John` is one name."""
    header, *lines = sample.strip().split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS]
    cut = [line for line in lines if not set(_SEPARATORS).isdisjoint(line)]
    return set(_SEPARATORS).isdisjoint(header) and all(map(_ONE_VALUE.fullmatch, cut))


def _agreement(sample: str, separator: str, expected: bool) -> float:
    rows = list(islice(filter(any, _rows(sample, separator)), _SAMPLE_ROWS))
    if not (widths := Counter(len(row) for row in rows if len(row) > 1)):
        return 0
    width, count = widths.most_common(1)[0]
    if not expected and (count < 3 or not _unlike_prose(rows, separator, width)):
        return 0
    # Rows may lack their last cells, so any that is cut at all counts for something.
    return (3 * count + widths.total()) / (4 * len(rows))


def _unlike_prose(rows: list[list[str]], separator: str, width: int) -> bool:
    cells = [cell for row in rows for cell in row]
    indented = all(not row[0] for row in rows if len(row) == width)  # or a Markdown table
    return not indented and mean(cell.count(" ") for cell in cells) < (
        6 if separator == "\t" else 1.5
    )
