"""Running heads and page numbers, which would otherwise land in the middle of sentences."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ibid_services.file_parse.layout.lines import Line, Page
from ibid_services.file_parse.layout.wrapping import ends_sentence

_LABEL_CHARACTERS = 40
_DIGITS = re.compile(r"\d{1,6}")
_PAGE_NUMBER = re.compile(r"[-–— ]*(?:\d{1,4}|[ivx]{1,6})[-–— ]*")


def repeated_margins(pages: Sequence[Page]) -> set[Line]:
    """All but the first appearance of each line that heads or foots several pages."""
    # On a short page one line is at both edges, and has not appeared twice for that.
    edges = {line: _forms(line, page.number) for page in pages for line in _at_edges(page.lines)}
    counts = Counter(form for forms in edges.values() for form in forms)
    least = 2 if len(pages) <= 4 else 3
    seen: set[str] = set()
    repeated = set()
    for line, forms in edges.items():
        common = {form for form in forms if counts[form] >= least}
        if common & seen or (common and _PAGE_NUMBER.fullmatch(line.text)):
            repeated.add(line)
        seen |= common
    return repeated


def _at_edges(lines: Sequence[Line]) -> Iterator[Line]:
    """The one or two rows at the top, and at the bottom, that are brief or stand clear."""
    ordered = sorted(lines, key=lambda line: line.baseline)
    for inwards in (ordered[:6], ordered[:-7:-1]):
        for count, (line, inner) in enumerate(pairwise(inwards), 1):
            if abs(line.baseline - inwards[0].baseline) > 2 * line.size:
                break
            gap = abs(inner.baseline - line.baseline) / line.size
            is_label = len(line.text) < _LABEL_CHARACTERS and not ends_sentence(line.text)
            if gap > (0.5 if is_label else 1.7):
                yield from inwards[:count]
                break


def _forms(line: Line, page: int) -> set[str]:
    """The line at its height, and the same with any one number taken to count the pages."""
    text, height = line.text, round(line.baseline / 10)
    counted = (
        f"{text[: found.start()]}<{int(found[0]) - page}>{text[found.end() :]}"
        for found in _DIGITS.finditer(text[:200])
    )
    return {f"{height} {text}", *counted}
