"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from statistics import mean

from ibid_services.file_parse.document import Document, tidy
from ibid_services.file_parse.tables import Row, sheet

_SEPARATORS = "\t;|,"  # on a tie the comma loses, since it also serves as a decimal mark
_DECLARATION = re.compile(r'"?sep=(.)"?\n', re.I)  # Excel's way to name the separator
_SAMPLE_ROWS = 100


def separator(sample: str, *, expected: bool) -> str:
    """The character that cuts most lines into the same number of cells, if this is a table."""
    if declared := _DECLARATION.match(sample):
        return declared[1]
    agreement = {mark: _agreement(sample, mark, expected) for mark in _SEPARATORS}
    best = max(agreement, key=agreement.__getitem__)
    return best if agreement[best] > (0 if expected else 0.7) else ""


def read_delimited(text: str, separator: str) -> Document:
    declared = _DECLARATION.match(text)
    rows = _rows(text[declared.end() :] if declared else text, separator)
    return Document(sheet(Row([tidy(cell) for cell in row]) for row in rows))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(len(text) + 1)
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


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
