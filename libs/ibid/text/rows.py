"""A table's rows as text that can be quoted alone: `City: Oslo; Founded: 1040`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")


def row_text(names: Sequence[str], cells: Sequence[str]) -> str:
    """A row that outruns the header gets no names, since any of its cells may have slipped."""
    if any(cells[len(names) :]):
        return "; ".join(cell for cell in cells if cell)
    pairs = zip(names, cells, strict=False)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def stacked(headers: Sequence[Sequence[str]]) -> list[str]:
    """One name for each column of a header that takes several rows."""
    columns = zip_longest(*headers, fillvalue="")
    return [" ".join(filter(None, dict.fromkeys(column))).rstrip(":") for column in columns]


def spread(rows: Iterable[Iterable[tuple[T, int, int]]]) -> Iterator[list[T]]:
    """Repeats each (cell, columns, rows) in every place that it spans."""
    hanging: dict[int, tuple[T, int]] = {}  # by column: a cell, and the last row that it spans

    def take_hanging(cells: list[T], number: int) -> None:
        while (held := hanging.get(len(cells))) and held[1] >= number:
            cells.append(held[0])

    for number, row in enumerate(rows):
        cells: list[T] = []
        for cell, columns, depth in row:
            take_hanging(cells, number)
            for _ in range(columns):
                hanging[len(cells)] = cell, number + depth - 1
                cells.append(cell)
        take_hanging(cells, number)
        yield cells


def span(attribute: str | None, most: int) -> int:
    """An HTML cell's `colspan` or `rowspan`."""
    digits = (attribute or "").strip()[:6]
    return min(most, int(digits) or 1) if digits.isdecimal() else 1
