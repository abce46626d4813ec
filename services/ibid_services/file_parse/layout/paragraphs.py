"""Pages of lines as blocks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.inline import paragraph
from ibid_services.file_parse.layout.grids import Grid, find_grids
from ibid_services.file_parse.layout.lines import Line, Page
from ibid_services.file_parse.layout.margins import repeated_margins
from ibid_services.file_parse.layout.wrapping import (
    Unwrapper,
    ends_sentence,
    starts_item,
    without_bullet,
)
from ibid_services.file_parse.tables import is_number

_SENTENCE_END = re.compile(
    r"(?<=[^\W\d]{3}|.\d\d|..[)\]”])[.!?][”’\")⁰¹²³⁴-⁹]* (?=[^a-z\d])|[。！？]"
)
_CAPTION = re.compile(r"(?:fig(?:ure|\.)?|table|abb(?:ildung|\.)|tabelle) ?\d+[.:]", re.I)
_LEADER = re.compile(r"(?: ?\.){5,} ?")  # the dots in a table of contents
_CLOSED = re.compile(r"[.,;。][⁰¹²³⁴-⁹]*$")
_SHORT_LINE = 20
_HEADING_CHARACTERS = 200
# How many notes, captions and the like may stand between the halves of a paragraph.
_INTERRUPTIONS = 40


@dataclass
class _Paragraph:
    page: int
    lines: list[Line]
    texts: list[str] = field(default_factory=list)

    def is_unfinished(self) -> bool:
        return not ends_sentence(self.texts[-1]) and len(self.texts[-1]) > _SHORT_LINE


def arrange(pages: Sequence[Page]) -> Iterator[Block]:
    lines = [line for page in pages for line in page.lines]
    unwrapper = Unwrapper("\n".join(line.text for line in lines))
    body_size = _body_size(lines)
    for item in _rejoined(_items(pages)):
        if isinstance(item, Block):
            yield item
        elif item.texts:
            text = without_bullet(_LEADER.sub(" … ", unwrapper.join(item.texts)))
            block = paragraph(text, item.page, heading=_is_heading(item, text, body_size))
            links = {link.url: link for line in item.lines for link in line.links}
            written = [link for link in block.links if link.url not in links]
            yield Block(
                text=block.text,
                page=item.page,
                heading=block.heading,
                links=[*links.values(), *written],
            )


def _body_size(lines: Sequence[Line]) -> float:
    """The largest size that much is set in. There may be even more of notes or tables."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    most = max(sizes.values(), default=0)
    return max((size for size, count in sizes.items() if count >= most / 3), default=0) or 1


def _items(pages: Sequence[Page]) -> Iterator[_Paragraph | Block]:
    margins = repeated_margins(pages)
    last_grid: list[Grid] = []
    for page in pages:
        grids = find_grids(
            [line for line in page.lines if line not in margins or len(line.pieces) > 2]
        )
        for earlier, later in pairwise([*last_grid, *grids]):
            later.continue_from(earlier)
        last_grid = grids[-1:]
        grid_of = {line: grid for grid in grids for line in grid.lines}
        prose = [line for line in page.lines if line not in grid_of and line not in margins]
        starts = {group[0]: group for group in _grouped(prose)}
        for line in page.lines:
            if group := starts.get(line):
                yield _Paragraph(page.number, group, [each.text for each in group])
            elif (grid := grid_of.get(line)) and line is grid.lines[0]:
                yield from (paragraph(text, page.number) for text in grid.texts())
        yield from page.blocks


def _grouped(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Lines of one paragraph follow each other evenly, and all but the last are full."""
    for stack in _stacks(lines):
        start = 0
        for n in range(1, len(stack)):
            nearby = stack[max(0, n - 4) : n + 3]
            if _starts_paragraph(stack[n - 1], stack[n], max(line.right for line in nearby)):
                yield stack[start:n]
                start = n
        yield stack[start:]


def _stacks(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Lines of one size that stand one under the other, with no space between them."""
    steps = [(b.baseline - a.baseline) / b.size for a, b in pairwise(lines)]
    usual = sorted(step for step in steps if 0.9 < step < 2.6)
    leading = usual[len(usual) // 4] if len(usual) > 2 else 1.3
    stack = list(lines[:1])
    for (above, line), step in zip(pairwise(lines), steps, strict=True):
        runs_on = line.text[0].islower() and not ends_sentence(above.text)
        close = 0.5 < step <= (max(1.7, 1.4 * leading) if runs_on else 1.17 * leading)
        if (
            close
            and _same_size(above, line)
            and line.left < above.right
            and above.left < line.right
        ):
            stack.append(line)
        else:
            yield stack
            stack = [line]
    if stack:
        yield stack


def _starts_paragraph(above: Line, line: Line, margin: float) -> bool:
    text, finished = line.text, ends_sentence(above.text)
    if without_bullet(text) != text and (finished or text[0] not in "-–+"):
        return True
    if above.text[-1] == "-" or (text[0].islower() and not finished and not starts_item(text)):
        return False
    if (
        _LEADER.search(above.text)
        or _has_figures_in_columns(above)
        or _has_figures_in_columns(line)
        or _share_a_column(above, line)
    ):
        return True
    first_word = (line.right - line.left) / len(text) * min(len(text.partition(" ")[0]), 14)
    centred = abs(above.left + above.right - line.left - line.right) < line.size
    had_room = margin - above.right > first_word + (1 if finished else 3) * line.size
    if had_room and not (centred and not finished and abs(above.left - line.left) > line.size):
        return True
    if above.bold != line.bold and (above.bold or finished):
        return True
    indented = line.left - above.left > 0.7 * line.size and not starts_item(above.text)
    listed = starts_item(text) and (finished or starts_item(above.text) or above.text[-1] == ";")
    return listed or (finished and (indented or text[0] in "¹²³⁴⁵⁶⁷⁸⁹"))


def _has_figures_in_columns(line: Line) -> bool:
    return any(is_number(piece.text) for piece in line.pieces[1:])


def _share_a_column(above: Line, line: Line) -> bool:
    """As the rows of a table of words do, which must not run together."""
    pairs = zip(above.pieces[1:], line.pieces[1:], strict=False)
    return any(abs(over.left - under.left) < 0.05 * line.size for over, under in pairs)


def _rejoined(items: Iterator[_Paragraph | Block]) -> list[_Paragraph | Block]:
    """Mends the sentences that the end of a column or page has cut in two."""
    done: list[_Paragraph | Block] = []
    for item in items:
        if isinstance(item, _Paragraph) and (earlier := _first_half(item, done[-_INTERRUPTIONS:])):
            _take_over(earlier, item)
            if not item.texts:
                continue
        done.append(item)
    return done


def _first_half(item: _Paragraph, before: Sequence[_Paragraph | Block]) -> _Paragraph | None:
    first, opening = item.lines[0], item.texts[0]
    if starts_item(opening) or first.bold or _CAPTION.match(opening):
        return None
    for earlier in reversed(before):
        if isinstance(earlier, Block) or _CAPTION.match(earlier.texts[0]):
            continue
        last, several = earlier.lines[-1], len(earlier.lines) > 1
        if not _same_size(last, first):
            if last.size > first.size and several:
                return None  # notes are set smaller than the text that they interrupt
            continue
        elsewhere = item.page == earlier.page + 1 or (
            item.page == earlier.page and first.baseline < last.baseline
        )
        # Only a full line at the foot of a paragraph can be followed by a name or a number.
        full = several and last.right > earlier.lines[-2].right - 2 * last.size
        ends_soon = any(_SENTENCE_END.search(f"{text} A") for text in item.texts[:4])
        follows = opening[0].islower() or (full and ends_soon)
        if elsewhere and follows and earlier.is_unfinished() and not last.bold:
            return earlier
        if several:
            return None
    return None


def _take_over(earlier: _Paragraph, later: _Paragraph) -> None:
    """A block has one page, so only the rest of the sentence moves back across a page's end."""
    count, rest = len(later.texts), ""
    if earlier.page != later.page:
        for n, text in enumerate(later.texts):
            if end := _SENTENCE_END.search(text + " A"):
                count, rest = n + 1, text[end.end() :]
                later.texts[n] = text[: end.end()].rstrip()
                break
    earlier.texts += later.texts[:count]
    earlier.lines += later.lines[:count]
    later.texts = ([rest] if rest else []) + later.texts[count:]
    later.lines = later.lines[count - bool(rest) :]


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) < 0.07 * one.size


def _is_heading(item: _Paragraph, text: str, body_size: float) -> bool:
    if len(text) > _HEADING_CHARACTERS or len(item.lines) > 3 or not re.search(r"[^\W\d]{2}", text):
        return False
    size = 1 if item.lines[0].scanned else item.lines[0].size / body_size
    bold = all(line.bold for line in item.lines)
    stands_out = size > 1.12 or (size > 0.93 and (bold or text.isupper()))
    return stands_out and not _CLOSED.search(text) and not text[0].islower()
