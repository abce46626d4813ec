"""Text and its place on a page. Distances run along and down the page, as the text is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ibid.v1.file_parse_pb2 import Block

# A gap of this many times the type size parts two cells of a table.
CELL_GAP = 0.75


class Piece(NamedTuple):
    """Words with no wide gap between them."""

    text: str
    left: float
    right: float


@dataclass(slots=True, eq=False)
class Line:
    pieces: list[Piece]
    baseline: float
    size: float
    bold: bool = False
    # Whether OCR read it, in which case its size is nominal.
    scanned: bool = False
    links: list[Block.Link] = field(default_factory=list)

    @property
    def text(self) -> str:
        pieces = self.pieces
        return pieces[0].text if len(pieces) == 1 else " ".join(piece.text for piece in pieces)

    @property
    def left(self) -> float:
        return self.pieces[0].left

    @property
    def right(self) -> float:
        return self.pieces[-1].right


@dataclass
class Page:
    number: int
    # In the order that they were written, which in a page of columns is the order to read them.
    lines: list[Line]
    # Text whose place is not known.
    blocks: Sequence[Block] = ()


def closed_up(words: Sequence[Piece], size: float) -> list[Piece]:
    """Joins the words that stand no further apart than those of a sentence."""
    pieces = [words[0]]
    for word in words[1:]:
        last = pieces[-1]
        if word.left - last.right < CELL_GAP * size:
            left, right = min(last.left, word.left), max(last.right, word.right)
            pieces[-1] = Piece(f"{last.text} {word.text}", left, right)
        else:
            pieces.append(word)
    return pieces
