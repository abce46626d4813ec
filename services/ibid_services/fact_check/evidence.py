"""Passages as sentences, and the choice of the few that bear on a claim."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ibid.text.sentences import Span, sentence_spans
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.report_pb2 import Citation
from ibid_services.fact_check.figures import Figure, lacking
from ibid_services.fact_check.statement import Statement

_LONGEST_CACHED = 3000  # characters
_PIECE = re.compile(r"\S.{0,500}(?<=\S)(?!\S)|\S{1,500}")
_MOST_LINES = 4
_MOST_CHARACTERS = 700
_CONTEXT_CHARACTERS = 550


class Text(Statement):
    """A passage's text. A writer's sentences arrive one by one with the same passages."""

    @cached_property
    def spans(self) -> list[Span]:
        return sentence_spans(self.text)

    @cached_property
    def joined_keys(self) -> str:
        return f" {' '.join(self.keys)} "

    @cached_property
    def lines(self) -> list[tuple[Span, Statement]]:
        """Its sentences, with any that is too long for a model cut up."""
        pieces = (Span(*m.span()) for span in self.spans for m in _PIECE.finditer(self.text, *span))
        return [(piece, Statement(piece.of(self.text))) for piece in pieces]

    @cached_property
    def figures(self) -> list[Figure]:
        return [figure for _, line in self.lines for figure in line.figures]


_cached_text = lru_cache(maxsize=256)(Text)


class Excerpt:
    """A passage, ready to be read."""

    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.text = (_cached_text if len(passage.text) <= _LONGEST_CACHED else Text)(passage.text)

    @cached_property
    def lines(self) -> list["Line"]:
        return [Line(self, n, span, said) for n, (span, said) in enumerate(self.text.lines)]

    def holds(self, citation: Citation) -> bool:
        start, end = self.passage.start, self.passage.start + len(self.passage.text)
        return (
            citation.source == self.passage.source and start <= citation.start < citation.end <= end
        )

    def lines_of(self, citation: Citation) -> list["Line"]:
        start, end = (offset - self.passage.start for offset in (citation.start, citation.end))
        return [line for line in self.lines if line.span.start < end and line.span.end > start]

    def cite(self, span: Span) -> Citation:
        passage = self.passage
        return Citation(
            source=passage.source,
            quote=span.of(passage.text),
            start=passage.start + span.start,
            end=passage.start + span.end,
            page=passage.page,
        )


@dataclass(frozen=True, eq=False)
class Line:
    excerpt: Excerpt
    number: int
    span: Span
    said: Statement

    @property
    def source(self) -> int:
        return self.excerpt.passage.source

    def cite(self) -> Citation:
        return self.excerpt.cite(self.span)


@dataclass(frozen=True)
class Premise:
    """The lines that a claim is judged on, the closest first."""

    lines: list[Line]
    # Lines that add no word of the claim. They help the model, and are not quoted to the reader.
    context: list[Line]

    @cached_property
    def excerpts(self) -> list[Excerpt]:
        return list(dict.fromkeys(line.excerpt for line in self.lines + self.context))

    @cached_property
    def said(self) -> Statement:
        lines = self._in_order(self.lines + self.context)
        return Statement(" ".join(word for line in lines for word in line.said.text.split()))

    @property
    def figures(self) -> list[Figure]:
        return [figure for line in self.lines for figure in line.said.figures]

    def citations(self) -> list[Citation]:
        """Neighbouring lines make one quote."""
        quotes: list[list[Line]] = []
        for line in self._in_order(self.lines):
            last = quotes[-1][-1] if quotes else None
            if not (last and last.excerpt is line.excerpt and last.number + 1 == line.number):
                quotes.append([])
            quotes[-1].append(line)
        quotes.sort(key=lambda quote: self.lines[0] not in quote)
        return [q[0].excerpt.cite(Span(q[0].span.start, q[-1].span.end)) for q in quotes]

    def _in_order(self, lines: list[Line]) -> list[Line]:
        return sorted(lines, key=lambda line: (self.excerpts.index(line.excerpt), line.number))


def coverage(claim: Statement, texts: Iterable[Statement]) -> float:
    """The share of the claim's terms and figures that the texts hold."""
    held = set().union(*(_held(claim, text) for text in texts))
    return len(held) / max(1, len(claim.terms) + len(claim.figures))


def closest(claim: Statement, excerpts: Sequence[Excerpt], count: int) -> list[Excerpt]:
    """The excerpt that holds most of the claim, then those that add most to it."""
    held = {excerpt: claim.terms & excerpt.text.terms for excerpt in excerpts}
    shortlist = sorted(excerpts, key=lambda excerpt: -len(held[excerpt]))[: 4 * count]
    if not shortlist:
        return []
    # One sentence that holds it all is better than a passage with the words strewn about.
    chosen = [max(shortlist, key=lambda excerpt: _fit(claim, excerpt))]
    while len(chosen) < count:
        wanted = claim.terms.difference(*(held[excerpt] for excerpt in chosen))
        best = max(excerpts, key=lambda excerpt: len(wanted & held[excerpt]))
        if len(wanted & held[best]) < 2:
            break
        chosen.append(best)
    return chosen


def premise_for(claim: Statement, excerpts: Iterable[Excerpt]) -> Premise | None:
    """Takes the line that holds most of the claim, then those that hold most of what is left.

    Small entailment models judge a few sentences far better than a whole passage.
    """
    held = {line: _held(claim, line.said) for excerpt in excerpts for line in excerpt.lines}
    chosen: list[Line] = []
    covered: set[object] = set()
    room = _MOST_CHARACTERS
    while len(chosen) < _MOST_LINES:
        fitting = (line for line in held if line not in chosen and len(line.said.text) <= room)
        best = max(fitting, key=lambda x: (len(held[x] - covered), len(held[x])), default=None)
        if best is None or (chosen and held[best] <= covered):
            break
        chosen.append(best)
        covered |= held[best]
        room -= len(best.said.text)
    if not chosen:
        return None
    if chosen[0].said.opens_with_pronoun and chosen[0].number:
        before = chosen[0].excerpt.lines[chosen[0].number - 1]
        chosen += [] if before in chosen else [before]
    others = sorted((x for x in held if held[x] and x not in chosen), key=lambda x: -len(held[x]))
    return Premise(chosen, _context(chosen, others))


def _context(chosen: list[Line], others: list[Line]) -> list[Line]:
    context: list[Line] = []
    room = _CONTEXT_CHARACTERS - sum(len(line.said.text) for line in chosen)
    for line in others:
        if len(line.said.text) <= room and len(chosen) + len(context) < _MOST_LINES:
            context.append(line)
            room -= len(line.said.text)
    return context


def _held(claim: Statement, text: Statement) -> set[object]:
    shared: set[object] = set(claim.terms & text.terms)
    if claim.figures:
        shared |= set(claim.figures).difference(lacking(claim.figures, text.figures))
    return shared


def _fit(claim: Statement, excerpt: Excerpt) -> int:
    in_one_line = max((len(_held(claim, line.said)) for line in excerpt.lines), default=0)
    return 2 * in_one_line + len(claim.terms & excerpt.text.terms)
