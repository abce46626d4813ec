"""Finding tables on a page, by text that lines up in rows and columns."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from ibid.text.rows import row_text, stacked
from ibid_services.file_parse.document import tidy
from ibid_services.file_parse.layout.lines import Line, Piece
from ibid_services.file_parse.layout.wrapping import starts_item
from ibid_services.file_parse.tables import are_labels, is_number

_CELL_WORDS = 6
_HEADER_ROWS = 3
# In times the type size.
_CELL_WIDTH, _ROW_GAP = 18, 3.2

Span = tuple[float, float]


@dataclass
class Grid:
    lines: list[Line]
    columns: list[Span]
    names: list[str]
    rows: list[list[str]]

    def continue_from(self, earlier: "Grid") -> None:
        """A table that goes on after a break keeps its column names."""
        pairs = zip(self.columns, earlier.columns, strict=False)
        aligned = len(self.columns) == len(earlier.columns) and all(_overlap(*p) > 0 for p in pairs)
        if aligned and not self.names:
            self.names = earlier.names

    def texts(self) -> list[str]:
        columns = zip(self.names, *self.rows, strict=False)
        over_nothing = [name for name, *cells in columns if not any(cells)]
        return [
            *(row_text(self.names, row) for row in self.rows),
            "; ".join(filter(None, over_nothing)),
        ]


def find_grids(lines: Sequence[Line]) -> list[Grid]:
    if not any(len(line.pieces) > 1 for line in lines):
        return []
    runs = _runs(_rows(_possible_cells(lines)))
    return [grid for rows in runs if (grid := _grid(rows))]


def _possible_cells(lines: Sequence[Line]) -> Iterator[Line]:
    """Lines with gaps in them, and short ones that are not the end of a paragraph."""
    prose: Line | None = None
    for line in lines:
        brief = line.text.count(" ") < _CELL_WORDS * len(line.pieces)
        if len(line.pieces) > 1:
            fits = len(line.pieces) > 2 or not starts_item(f"{line.pieces[0].text} ")
        else:
            under_prose = prose and 0 < line.baseline - prose.baseline < 1.6 * line.size
            fits = line.right - line.left < _CELL_WIDTH * line.size and not under_prose
        prose = None if brief and fits else line
        if not prose:
            yield line


def _rows(lines: Iterator[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if rows and line.baseline - rows[-1][0].baseline < 0.4 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _runs(rows: Sequence[list[Line]]) -> Iterator[list[list[Line]]]:
    """Rows that follow closely on one another, from one with several cells to another."""
    run: list[list[Line]] = []
    for row in (*rows, []):
        if run and (not row or row[0].baseline - run[-1][0].baseline > _ROW_GAP * row[0].size):
            wide = [n for n, each in enumerate(run) if len(_pieces(each)) > 1]
            if len(wide) >= 3:
                yield run[wide[0] : wide[-1] + 1]
            run = []
        run.append(row)


def _grid(rows: Sequence[list[Line]]) -> Grid | None:
    pieces = [_pieces(row) for row in rows]
    counts = Counter(len(row) for row in pieces if len(row) > 1)
    width = max(counts, key=lambda count: (counts[count] * count, count))
    if len(pieces[0]) > width and (sparse := _under_header(rows, pieces)):
        return sparse
    full = [row for row in pieces if len(row) == width]
    columns = [
        (min(p.left for p in each), max(p.right for p in each)) for each in zip(*full, strict=True)
    ]
    numeric = [n for n in range(width) if sum(is_number(r[n].text) for r in full) > len(full) / 2]
    # Columns of prose, and formulas, also put several pieces on a line.
    tangled = sum(columns[n][1] > columns[n + 1][0] for n in range(width - 1)) > (width - 1) / 3
    if len(full) < max(2, len(rows) / 4) or tangled or (width == 2 and numeric != [1]):
        return None
    if not numeric and not any(len(line.pieces) > 2 for row in rows for line in row):
        return None
    labels = list(takewhile(lambda row: are_labels(piece.text for piece in row), pieces))
    depth = len(labels) if numeric and len(labels) <= _HEADER_ROWS else min(1, len(labels))
    names = _names(pieces[:depth], columns)
    if depth == len(pieces) or sum(map(bool, names)) < width / 2:
        depth, names = 0, []
    body = _with_wrapped_cells([_cells(row, columns) for row in pieces[depth:]])
    return Grid([line for row in rows for line in row], columns, names, body)


def _under_header(rows: Sequence[list[Line]], pieces: Sequence[list[Piece]]) -> Grid | None:
    """Where most rows have empty cells, only the header shows all the columns."""
    header, *body = pieces
    columns, names = [(p.left, p.right) for p in header], [tidy(p.text) for p in header]
    for row in body:
        under = [[c for c in columns if _overlap((p.left, p.right), c) > 0] for p in row]
        if any(len(found) != 1 for found in under) or len({u[0] for u in under}) < len(row):
            return None
    if not are_labels(names):
        return None
    cells = _with_wrapped_cells([_cells(row, columns) for row in body])
    return Grid([line for row in rows for line in row], columns, names, cells)


def _names(header: Sequence[list[Piece]], columns: Sequence[Span]) -> list[str]:
    rows = [_cells(row, columns, spanning=True) for row in header]
    for groups in rows[:-1]:
        # A name that recurs once for each group above it belongs to those groups in turn.
        places: defaultdict[str, list[int]] = defaultdict(list)
        for n, name in enumerate(rows[-1]):
            places[name].append(n)
        recurring = [found for name, found in places.items() if name and len(found) > 1]
        over = [name for name, _ in groupby(groups[min(recurring, default=[0])[0] :]) if name]
        for found in recurring:
            if len(found) == len(over):
                for n, group in zip(found, over, strict=True):
                    groups[n] = group
    return stacked(rows)


def _pieces(row: Sequence[Line]) -> list[Piece]:
    return sorted((piece for line in row for piece in line.pieces), key=lambda piece: piece.left)


def _overlap(one: Span, other: Span) -> float:
    """Negative for spans that are apart."""
    return min(one[1], other[1]) - max(one[0], other[0])


def _cells(row: Sequence[Piece], columns: Sequence[Span], *, spanning: bool = False) -> list[str]:
    if len(row) == len(columns):
        return [tidy(piece.text) for piece in row]
    cells = [""] * len(columns)
    for piece in row:
        overlaps = [_overlap((piece.left, piece.right), column) for column in columns]
        nearest = overlaps.index(max(overlaps))
        for n, overlap in enumerate(overlaps):
            if n == nearest or (spanning and overlap > 0):
                cells[n] = tidy(f"{cells[n]} {piece.text}")
    return cells


def _with_wrapped_cells(rows: Sequence[list[str]]) -> list[list[str]]:
    joined: list[list[str]] = []
    for row in rows:
        if joined and _goes_on(joined[-1], row):
            joined[-1] = [f"{a} {b}".strip() for a, b in zip(joined[-1], row, strict=True)]
        else:
            joined.append(row)
    return joined


def _goes_on(above: list[str], row: list[str]) -> bool:
    """The second line of a row's label does, and so do a few words with no label before them."""
    if row[0]:
        has_room = not any(above[1:]) or not any(row[1:])
        return has_room and row[0][0].islower() and above[0][:1].isupper()
    filled = [n for n, cell in enumerate(row) if cell]
    words = not any(is_number(row[n]) or is_number(above[n]) for n in filled)
    return words and len(filled) <= len(row) / 2
