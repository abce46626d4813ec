"""The writer that needs no model: it quotes the best sentences of the evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ibid.conversation import subject
from ibid.ranking import rank
from ibid.text.sentences import Span, sentence_spans
from ibid.text.words import count_words, folded
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.plan_pb2 import Assignment
from ibid.v1.report_pb2 import Citation, Claim
from ibid.writing.repeats import Repeats

_RERANKED = 30
_CONTEXT = 0.3  # how much the score of its passage counts for a sentence
_WHOLE = re.compile(r"""[.!;。！؟।]["'”’»)」]*$""")
# A table's row, as file_parse words it. It is quoted whole, or its later cells lose their subject.
_ROW = re.compile(r"^[^:;.\n]{1,80}: [^;\n]{0,400}; [^:;\n]{1,80}: .{0,500}$", re.MULTILINE)
_TRAILING_MARKS = re.compile(r"(?:\s*\[\d+\])+$")
_LEANS_BACK = re.compile(
    r"(?:He|She|It|They|His|Her|Its|Their|This|These|That|Those|Such|However|But|Instead)\b"
)


@dataclass(frozen=True)
class _Quotation:
    passage: Passage
    span: Span

    @property
    def text(self) -> str:
        return self.span.of(self.passage.text)

    def claim(self, block: int, checked: bool) -> Claim:
        start, end = (self.passage.start + offset for offset in self.span)
        source, page = self.passage.source, self.passage.page
        return Claim(
            text=" ".join(self.text.split()),
            verdict=Claim.SUPPORTED if checked else Claim.UNCERTAIN,
            score=1,
            citations=[Citation(source=source, quote=self.text, start=start, end=end, page=page)],
            block=block,
            reason="Quoted word for word.",
        )


async def digest(assignment: Assignment, words: int, *, answer_first: bool) -> list[Claim]:
    """A paragraph for each passage, or with `answer_first`, sentences in order of relevance."""
    every = list(_quotations(assignment.passages))
    readable = [quotation for quotation in every if _reads_alone(quotation.text)] or every
    query = subject(assignment.brief) if answer_first else assignment.section.heading
    scores = dict(await rank(query, [quotation.text for quotation in readable], _RERANKED))
    worth = [scores.get(n, 0) + _CONTEXT * found.passage.score for n, found in enumerate(readable)]
    best = sorted(range(len(readable)), key=lambda n: -worth[n])
    # A digest is shorter than was asked before it is padded with what is beside the point.
    sure, floor = (3, 0.5) if answer_first else (1, 0.25)
    best = best[:sure] + [n for n in best[sure:] if worth[n] >= floor * worth[best[0]]]
    chosen = _choose(best, readable, words, Repeats(assignment.shown), with_lead=not answer_first)
    paragraphs = _paragraphs([readable[n] for n in chosen], regroup=not answer_first)
    first = max((claim.block + 1 for claim in assignment.shown), default=0)
    return [
        quotation.claim(block, checked=not assignment.brief.no_checking)
        for block, paragraph in enumerate(paragraphs, first)
        for quotation in paragraph
    ]


def leans_back(sentence: str) -> bool:
    """Whether it makes sense only after the sentence before it."""
    return bool(_LEANS_BACK.match(sentence))


def _quotations(passages: Sequence[Passage]) -> Iterator[_Quotation]:
    for passage in passages:
        rows = [Span(*row.span()) for row in _ROW.finditer(passage.text)]
        prose = [
            span
            for span in sentence_spans(passage.text)
            if not any(row.start <= span.start < row.end for row in rows)
        ]
        for span in sorted([*rows, *prose]):
            if folded(text := _TRAILING_MARKS.sub("", span.of(passage.text))):
                yield _Quotation(passage, Span(span.start, span.start + len(text)))


def _reads_alone(text: str) -> bool:
    """Not a heading, a caption, or the end of a sentence that began on another page."""
    if _ROW.match(text):
        return count_words(text) <= 90
    prose = sum(character.isalpha() for character in text) >= 0.55 * len(text)
    whole = _WHOLE.search(text) or count_words(text) >= 12
    opens = not text[0].islower() and text[0] not in "-–—,;:)*∗†"
    return prose and bool(whole) and opens and 4 <= count_words(text) <= 90


def _choose(
    best: list[int], quotations: list[_Quotation], words: int, repeats: Repeats, *, with_lead: bool
) -> list[int]:
    chosen: list[int] = []
    for n in best:
        group = [n]
        if with_lead and leans_back(quotations[n].text):
            if not (n and _adjacent(quotations[n - 1], quotations[n])):
                continue
            group.insert(0, n - 1)
        for member in group:
            if repeats.admit(quotations[member].text):
                chosen.append(member)
                words -= count_words(quotations[member].text)
        if words <= 0:
            break
    return chosen or [n for n in best[:1] if repeats.admit(quotations[n].text)]


def _adjacent(first: _Quotation, second: _Quotation) -> bool:
    return first.passage is second.passage and 0 <= second.span.start - first.span.end < 12


def _paragraphs(chosen: list[_Quotation], *, regroup: bool) -> list[list[_Quotation]]:
    """Only sentences that followed each other, or come from one passage, share a paragraph."""
    paragraphs: list[list[_Quotation]] = []
    for quotation in chosen:
        prose = [paragraph for paragraph in paragraphs if not _ROW.match(paragraph[0].text)]
        if _ROW.match(quotation.text):
            home = None
        elif regroup:
            home = next((p for p in prose if p[0].passage is quotation.passage), None)
        else:
            home = next(
                (p for p in paragraphs[-1:] if p in prose and _adjacent(p[-1], quotation)), None
            )
        if home:
            home.append(quotation)
        else:
            paragraphs.append([quotation])
    return [sorted(paragraph, key=lambda found: found.span) for paragraph in paragraphs]
