"""Where sentences begin and end."""

import re
from typing import NamedTuple

import sentencex

CITATION_MARK = re.compile(
    r"\s?[\[【]\^?(\d{1,4}(?:\s*[,;，–-]\s*\d{1,4})*)(?:†[^\]】]{0,40})?[\]】]"
)

_LINE = re.compile(r"[^\n]+")
_LEADING_MARKS = re.compile(rf"(?:{CITATION_MARK.pattern})+[.。]?")
# A stop with a citation ends a sentence even where the splitter thinks that a quotation is open.
_CITED_STOP = re.compile(
    rf"(?:(?<! al)[.!?][\"”’]?(?:{CITATION_MARK.pattern})+|\d\][.!?][\"”’]?)(?= [\"“‘(]?[A-Z\d])"
)
# "(It was late.) Then", which the splitter takes for one sentence.
_ENDS_IN_BRACKETS = re.compile(
    rf"(?<=[a-z]{{2}})(?<!etc)(?<!Inc)(?<!Ltd)(?<! al)\.\)(?=(?:{CITATION_MARK.pattern})* [A-Z])"
)
_LIST_NUMBER = re.compile(r"\s*\d{1,3}[.)]\s*")


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def sentence_spans(text: str) -> list[Span]:
    """A line break always ends a sentence, and citation marks stay with the one before them."""
    return [
        Span(line.start() + span.start, line.start() + span.end)
        for line in _LINE.finditer(text)
        for span in _within_line(line[0])
    ]


def sentences(text: str) -> list[str]:
    return [span.of(text) for span in sentence_spans(text)]


def settled(text: str) -> int:
    """How much of a text that is still growing is whole sentences or lines, marks included."""
    line_start = text.rfind("\n") + 1
    line = text[line_start:]
    if line.lstrip().startswith("|"):  # a table row is one unit
        return line_start
    spans = _within_line(line)
    # The next sentence must be well under way: its first characters could yet be a mark.
    starts = [s.start for s in spans[1:] if re.search(r"[^\W\d]\w*\W|[^\W\d]{6}", s.of(line))]
    return line_start + max(starts, default=0)


def _within_line(line: str) -> list[Span]:
    cuts = [0]
    ends = [found["end_index"] for found in sentencex.get_sentence_boundaries("en", line)]
    ends += [
        found.end() for sign in (_CITED_STOP, _ENDS_IN_BRACKETS) for found in sign.finditer(line)
    ]
    for end in sorted(ends):
        marks = _LEADING_MARKS.match(line, end)
        cut = marks.end() if marks else end
        if cut > cuts[-1] and not _LIST_NUMBER.fullmatch(line, cuts[-1], cut):
            cuts.append(cut)
    spans = []
    for start, end in zip(cuts, [*cuts[1:], len(line)], strict=True):
        if stripped := (piece := line[start:end]).strip():
            start += len(piece) - len(piece.lstrip())
            spans.append(Span(start, start + len(stripped)))
    return spans
