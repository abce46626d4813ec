"""Plain text, whose lines may be paragraphs or may have been wrapped at some width."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.inline import paragraph
from ibid_services.file_parse.layout.wrapping import (
    Unwrapper,
    ends_sentence,
    starts_item,
    without_bullet,
)

_RULE = re.compile(r"([-=_*~#])(?: ?\1){2,}")
_WIDEST_WRAP = 160
_HEADING_CHARACTERS = 80


def paragraphs(text: str, page: int = 0) -> Iterator[Block]:
    lines = [line.strip() for line in text.splitlines()]
    width, unwrapper = _wrap_width(lines), Unwrapper(text)
    groups = [*_grouped(lines, width), []]
    for before, (group, after) in zip([[], *groups], pairwise(groups), strict=False):
        if group and not _RULE.fullmatch(group[0]):
            heading = len(group) == 1 and _is_heading(group[0], before, after)
            yield paragraph(without_bullet(unwrapper.join(group)), page, heading=heading)


def _wrap_width(lines: Sequence[str]) -> int:
    """0 unless full lines often break in the middle of a sentence, as those of a log do not."""
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    full = [(line, after) for line, after in pairwise(lines) if after and len(line) > 0.75 * width]
    broken = sum(
        not ends_sentence(line) and after[0].isalpha() and not after[0].isupper()
        for line, after in full
    )
    return width if 25 <= width <= _WIDEST_WRAP and broken > len(full) / 4 else 0


def _grouped(lines: Sequence[str], width: int) -> Iterator[list[str]]:
    """The lines of each paragraph."""
    group: list[str] = []
    for line in lines:
        if group and not (line and _runs_on(group[-1], line, width)):
            yield group
            group = []
        if line:
            group.append(line)
    yield group


def _runs_on(line: str, after: str, width: int) -> bool:
    if starts_item(after) or _RULE.fullmatch(after) or _RULE.fullmatch(line):
        return False
    if width and len(line) + len(after.split(maxsplit=1)[0]) >= 0.85 * width:
        return True
    return line.count(" ") >= 4 and not ends_sentence(line) and after[0].islower()


def _is_heading(line: str, before: Sequence[str], after: Sequence[str]) -> bool:
    if not after or len(line) > _HEADING_CHARACTERS or not any(map(str.isalpha, line)):
        return False
    if _RULE.fullmatch(after[0]):
        return not ends_sentence(line)
    stands_out = not before or ends_sentence(before[-1]) or line.isupper()
    is_title = line[-1].isalnum() and not line[0].islower() and line == without_bullet(line)
    leads_prose = ends_sentence(after[-1]) and not after[-1].endswith(":")
    return stands_out and is_title and ": " not in line and leads_prose
