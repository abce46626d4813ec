"""Reading order for lines of Arabic or Hebrew, worked out from where each glyph stands."""

import re
import unicodedata
from collections.abc import Sequence

from ibid_services.file_parse.layout.lines import Piece

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_WORD_GAP = 0.13  # times the type size
# Over glyphs written as R (runs leftwards), L (rightwards), N (digit), S (space) or O (other):
# a stretch of Latin text, or one number.
_RIGHTWARDS = re.compile("N*L(?:[LNSO]*L)?N*|N(?:O?N)*")
_OPENING, _CLOSING = re.compile(r"^[)\]](?=\w)"), re.compile(r"(?<=\w)[(\[](?=\W*$)")
_LATIN_END = re.compile(f"(?<=[A-Za-z])(?=[^\\W\\d_])(?={RIGHT_TO_LEFT.pattern})")
_MIRRORED = str.maketrans("()[]", ")(][")


def words_in_order(characters: Sequence[Piece], size: float) -> list[Piece]:
    """The words of a line, which hold its characters in the order that they were typed."""
    glyphs = _glyphs(characters)
    spaced: list[Piece] = []
    for glyph in glyphs:
        if spaced and glyph.left - spaced[-1].right > _WORD_GAP * size:
            spaced.append(Piece(" ", spaced[-1].right, glyph.left))
        spaced.append(glyph)
    kinds = "".join(map(_kind, spaced))
    if "R" in kinds:
        for run in _RIGHTWARDS.finditer(kinds):
            spaced[run.start() : run.end()] = reversed(spaced[run.start() : run.end()])
        spaced.reverse()
    words: list[list[Piece]] = [[]]
    for glyph in spaced:
        if glyph.text == " ":
            words.append([])
        else:
            words[-1].append(glyph)
    return [_word(word) for word in words if word]


def _glyphs(characters: Sequence[Piece]) -> list[Piece]:
    """From left to right, with each vowel mark on its letter."""
    glyphs: list[Piece] = []
    for each in (each for each in characters if not unicodedata.combining(each.text)):
        if glyphs and glyphs[-1][1:] == each[1:]:
            # The letters of a ligature share a box, and PDFium has reversed them.
            first, second = glyphs[-1].text, each.text
            text = second + first if RIGHT_TO_LEFT.match(second) else first + second
            glyphs[-1] = each._replace(text=text)
        else:
            glyphs.append(each)
    glyphs.sort(key=lambda glyph: glyph.right)
    for mark in (each for each in characters if glyphs and unicodedata.combining(each.text)):
        middle = mark.left + mark.right
        n = min(range(len(glyphs)), key=lambda n: abs(glyphs[n].left + glyphs[n].right - middle))
        glyphs[n] = glyphs[n]._replace(text=glyphs[n].text + mark.text)
    return glyphs


def _kind(glyph: Piece) -> str:
    first = glyph.text[0]
    if first.isalpha():
        return "R" if RIGHT_TO_LEFT.match(first) else "L"
    return "N" if first.isdigit() else "S" if first == " " else "O"


def _word(glyphs: Sequence[Piece]) -> Piece:
    text = "".join(glyph.text for glyph in glyphs)
    for bracket in (_OPENING, _CLOSING):  # a file may name a bracket by its shape or by its role
        text = bracket.sub(lambda found: found[0].translate(_MIRRORED), text)
    text = _LATIN_END.sub(" ", text)
    return Piece(text, min(glyph.left for glyph in glyphs), max(glyph.right for glyph in glyphs))
