"""The lines of a PDF page, and where they stand.

Asking PDFium about every character would take ten times as long as reading the page. So it is asked
about the ends of each line, and about the spaces only where a line is too wide for its text.
"""

import math
import re
import sys
from bisect import bisect
from collections.abc import Iterator
from ctypes import c_double, c_int, create_string_buffer
from itertools import takewhile

import pypdfium2
import pypdfium2.raw as pdfium

from ibid.text.superscripts import raised
from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import tidy
from ibid_services.file_parse.inline import is_web_address
from ibid_services.file_parse.layout.direction import RIGHT_TO_LEFT, words_in_order
from ibid_services.file_parse.layout.lines import CELL_GAP, Line, Piece, closed_up
from ibid_services.file_parse.symbols import as_drawn

# A hyphen at the end of a line, which PDFium follows with no line break.
_HYPHEN = "\ufffe"
_LINE = re.compile(rf"[^\s{_HYPHEN}](?:[^\r\n{_HYPHEN}]*[^\s{_HYPHEN}])?{_HYPHEN}?")
_HYPHEN_OR_UNKNOWN = re.compile(f"[\x00\x02{_HYPHEN}]")
_SYMBOL_CODE = re.compile("[\uf020-\uf0ff]")
_WORD = re.compile(r"\S+")
_TWO_NUMBERS = re.compile(r"\d\S* \W?\d")
_MAYBE_RAISED = re.compile(
    r"""(?=[-−\d]) (?:
        (?: ^ | (?<=[^\W\d]) | (?<=[^\d ][.,)”]) | (?<=\d{4}[.,]) ) \d{1,3} (?!\d)  # a note's mark
        | (?<=\b10) [-−]? \d\d? \b  # a power of ten
    )""",
    re.VERBOSE,
)
_FF = re.compile(r"(?<=[A-Za-z])↵")  # what macOS makes of TeX's ligature
_DIGIT = re.compile(r"\d")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx|sfbx", re.I)
_PROSE_WIDTH = 0.53  # of a character, at most, in times the type size


class PageText:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page, self._text_page = page, page.get_textpage()
        self._handle = self._text_page.raw
        self._box, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._x, self._y, self._font = c_double(), c_double(), create_string_buffer(128)
        self._across = (1, 0)  # the direction in which the current line runs
        self.text = self._characters()
        leftwards = 0 if self.text.isascii() else len(RIGHT_TO_LEFT.findall(self.text))
        self._has_leftwards, self._mirrored = leftwards > 0, leftwards > len(self.text) / 4

    def lines(self) -> list[Line]:
        starts: list[int] = []
        lines: list[Line] = []
        for found in _LINE.finditer(self.text):
            for start, line in self._lines_in(*found.span()):
                if not lines or not _extended(lines[-1], line):
                    starts.append(start)
                    lines.append(line)
        for index, link in self._links() if lines else ():
            lines[max(0, bisect(starts, index) - 1)].links.append(link)
        return lines

    def has_text_in(self, box: tuple[float, float, float, float]) -> bool:
        return len(self._text_page.get_text_bounded(*box).split()) > 10

    def _characters(self) -> str:
        """Places are looked up by position in this text, so it must leave nothing out."""
        text: str = self._text_page.get_text_range(errors="replace")
        if len(text) != (count := self._text_page.count_chars()):
            codes = (pdfium.FPDFText_GetUnicode(self._handle, n) for n in range(count))
            text = "".join(chr(min(code, sys.maxunicode)) for code in codes)

        def told_apart(found: re.Match[str]) -> str:
            return _HYPHEN if pdfium.FPDFText_IsHyphen(self._handle, found.start()) else "\ufffd"

        def drawn(found: re.Match[str]) -> str:
            return as_drawn(found[0], self._font_at(found.start()))

        return _SYMBOL_CODE.sub(drawn, _HYPHEN_OR_UNKNOWN.sub(told_apart, text))

    def _lines_in(self, start: int, end: int) -> Iterator[tuple[int, Line]]:
        """Usually one, but PDFium sometimes misses a line break."""
        size = self._turn_to(end - 1)
        if self._baseline(end - 1) - (top := self._baseline(start)) > size:
            for index in range(start + 1, end):
                if not self.text[index].isspace() and self._baseline(index) - top > size:
                    yield start, self._line(start, start + len(self.text[start:index].rstrip()), 0)
                    start, top = index, self._baseline(index)
        yield start, self._line(start, end, size)

    def _line(self, start: int, end: int, last_size: float) -> Line:
        text, middle = self.text[start:end], (start + end) // 2
        while self.text[middle].isspace():
            middle -= 1
        size = max(self._turn_to(middle), last_size) or 1
        baseline = self._baseline(middle)
        ends = self._extent(start)[0], self._extent(end - 1)[1]
        reordered = self._has_leftwards and (ends[0] > ends[1] or RIGHT_TO_LEFT.search(text))
        if self._mirrored or reordered:
            pieces = closed_up(self._words_by_glyph(start, end, size), size)
        else:
            pieces = self._pieces(Piece(text, *ends), start, size, baseline)
        return Line(pieces, baseline, size, self._is_bold(start) and self._is_bold(end - 1))

    def _words_by_glyph(self, start: int, end: int, size: float) -> list[Piece]:
        """PDFium's own order goes wrong at ligatures and where the direction changes."""
        shown = (n for n in range(start, end) if not self.text[n].isspace())
        words = words_in_order([Piece(self.text[n], *self._extent(n)) for n in shown], size)
        return [
            Piece(_spelled(text), *((-right, -left) if self._mirrored else (left, right)))
            for text, left, right in words or [Piece(self.text[start:end], 0, 0)]
        ]

    def _pieces(self, whole: Piece, start: int, size: float, baseline: float) -> list[Piece]:
        text, left, right = whole
        if _DIGIT.search(text):
            text = self._with_superscripts(text, start, baseline, size)
        if right - left > _PROSE_WIDTH * size * len(text) or _TWO_NUMBERS.search(text):
            return closed_up([self._word(word, start) for word in _WORD.finditer(text)], size)
        return [Piece(_spelled(text), min(left, right), max(left, right))]

    def _word(self, word: re.Match[str], offset: int) -> Piece:
        first, last = self._extent(offset + word.start()), self._extent(offset + word.end() - 1)
        return Piece(_spelled(word[0]), first[0], last[1])

    def _with_superscripts(self, text: str, start: int, baseline: float, size: float) -> str:
        def placed(found: re.Match[str]) -> str:
            index = start + found.start()
            # The line's baseline is that of its middle character, which may be this very one.
            lower = max(baseline, self._baseline(index - 1)) if found.start() else baseline
            return raised(found[0]) if self._baseline(index) < lower - 0.2 * size else found[0]

        return _MAYBE_RAISED.sub(placed, text)

    def _turn_to(self, index: int) -> float:
        """Takes this character's direction for the line's, and returns its size."""
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
        a, b = matrix.a, matrix.b
        self._across = (1 if a > 0 else -1, 0) if abs(a) >= abs(b) else (0, 1 if b > 0 else -1)
        size: float = pdfium.FPDFText_GetFontSize(self._handle, index)
        return abs(size) * math.hypot(matrix.c, matrix.d)

    def _baseline(self, index: int) -> float:
        pdfium.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._x.value * self._across[1] - self._y.value * self._across[0]

    def _extent(self, index: int) -> tuple[float, float]:
        box, (dx, dy) = self._box, self._across
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, box)
        low, high = (box.left, box.right) if dx else (box.bottom, box.top)
        return (low, high) if dx + dy > 0 else (-high, -low)

    def _is_bold(self, index: int) -> bool:
        return bool(_BOLD.search(self._font_at(index)))

    def _font_at(self, index: int) -> str:
        named = pdfium.FPDFText_GetFontInfo(self._handle, index, self._font, len(self._font), None)
        return self._font.value.decode("latin-1") if named else ""

    def _links(self) -> Iterator[tuple[int, Block.Link]]:
        """Each link to the web, with the position of a character that it covers."""
        position, link, box = c_int(), pdfium.FPDF_LINK(), self._box
        target = create_string_buffer(4096)
        while pdfium.FPDFLink_Enumerate(self._page.raw, position, link):
            action = pdfium.FPDFLink_GetAction(link)
            length = pdfium.FPDFAction_GetURIPath(self._page.pdf.raw, action, target, len(target))
            if not 0 < length <= len(target):
                continue
            url = tidy(target.value.decode(errors="replace"))
            if is_web_address(url) and pdfium.FPDFLink_GetAnnotRect(link, box):
                x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
                area = box.left, box.bottom, box.right, box.top
                if (index := self._text_page.get_index(x, y, 5, 5)) is not None:
                    yield index, Block.Link(text=self._text_around(index, area), url=url)

    def _text_around(self, index: int, area: tuple[float, float, float, float]) -> str:
        """The characters beside this one whose middles are in the area, which touches others."""
        (left, bottom, right, top), box = area, self._box

        def is_inside(n: int) -> bool:
            if self.text[n] == " ":  # PDFium makes spaces up, and gives them no place
                return True
            pdfium.FPDFText_GetLooseCharBox(self._handle, n, box)
            x, y = (box.left + box.right) / 2, (box.bottom + box.top) / 2
            return self.text[n] not in "\r\n" and left <= x <= right and bottom <= y <= top

        before = sum(1 for _ in takewhile(is_inside, range(index - 1, -1, -1)))
        after = sum(1 for _ in takewhile(is_inside, range(index + 1, len(self.text))))
        return tidy(_spelled(self.text[index - before : index + after + 1]))


def _spelled(text: str) -> str:
    if text.isascii():
        return text
    text = _FF.sub("ff", text.replace(_HYPHEN, "-"))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # pairs surrogates


def _extended(line: Line, more: Line) -> bool:
    """Adds to a line what PDFium split off it at a superscript or subscript."""
    size, gap = max(line.size, more.size), more.left - line.right
    if abs(more.baseline - line.baseline) > 0.6 * size or not -1.2 * size < gap < CELL_GAP * size:
        return False
    (*_, last), (first, *others) = line.pieces, more.pieces
    start, end = last.text, first.text
    if more.baseline < line.baseline - 0.2 * size and more.size < line.size:
        end = raised(end)
    elif line.size < more.size and len(line.text) <= 3:
        start = raised(start) if line.baseline < more.baseline - 0.2 * size else start
        line.size, line.baseline, line.bold = more.size, more.baseline, more.bold
    space = " " if gap > 0.15 * size else ""
    line.pieces[-1:] = [Piece(start + space + end, last.left, first.right), *others]
    return True
