"""Putting a writer's sentences to the checker, and keeping what is left readable."""

import re
from collections.abc import Sequence

from ibid.rpc.peers import Peers
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.fact_check_pb2 import CheckSentencesRequest
from ibid.v1.plan_pb2 import Assignment
from ibid.v1.report_pb2 import Citation, Claim
from ibid.writing.cutting import Unit

_CONNECTIVE = re.compile(
    r"(?:However|Moreover|Furthermore|Additionally|In addition|Therefore|Consequently"
    r"|As a result|Similarly|Likewise|In contrast|By contrast|Nevertheless), (?=\w)"
)


class Proofreader:
    """Judges each sentence as the reader will meet it: after the last one that was shown."""

    def __init__(self, peers: Peers, assignment: Assignment) -> None:
        self._peers, self._assignment = peers, assignment
        self._previous = assignment.shown[-1].text if assignment.shown else ""
        self._after_a_gap = False

    async def judge(self, unit: Unit) -> Claim:
        claim = await self._verdict(unit)
        claim.text, claim.block, claim.form = unit.text, unit.block, unit.form
        claim.cells[:], claim.columns[:] = unit.cells, unit.columns
        if claim.verdict == Claim.ANALYSIS and self._assignment.brief.no_analysis:
            claim.verdict, claim.reason = Claim.REJECTED, "Analysis was turned off."
        elif claim.verdict == Claim.ANALYSIS and self._after_a_gap:
            claim.verdict, claim.reason = Claim.REJECTED, "It draws on a rejected sentence."
        if claim.verdict != Claim.REJECTED:
            if self._after_a_gap and not unit.cells:
                claim.text = _without_connective(claim.text)
            self._previous = claim.text
        self._after_a_gap = claim.verdict == Claim.REJECTED
        return claim

    async def _verdict(self, unit: Unit) -> Claim:
        brief, passages = self._assignment.brief, self._assignment.passages
        cited = [number - 1 for number in unit.cited]
        if not passages:
            return Claim(verdict=Claim.UNSOURCED, reason="There were no sources to check it by.")
        if brief.no_checking:
            return _unchecked(cited, passages)
        labelled = (f"{name}: {cell}" for name, cell in zip(unit.columns, unit.cells, strict=True))
        sentence = CheckSentencesRequest.Sentence(
            text="; ".join(labelled) or unit.text,
            cited=cited,
            previous=self._previous,
            cells=unit.cells,
        )
        request = CheckSentencesRequest(
            sentences=[sentence],
            passages=passages,
            question=brief.question,
            calculations=[found.text for found in self._assignment.findings if found.calculation],
        )
        return (await self._peers.fact_check.CheckSentences(request)).claims[0]


def _unchecked(cited: list[int], passages: Sequence[Passage]) -> Claim:
    citations = [
        Citation(source=p.source, quote=p.text, start=p.start, end=p.end, page=p.page)
        for n, p in enumerate(passages)
        if n in cited
    ]
    return Claim(verdict=Claim.UNCERTAIN, citations=citations, reason="Checking was turned off.")


def _without_connective(sentence: str) -> str:
    """A "However" would answer a sentence that the reader never saw."""
    if not (connective := _CONNECTIVE.match(sentence)):
        return sentence
    first, space, rest = sentence[connective.end() :].partition(" ")
    return (first.capitalize() if first.islower() else first) + space + rest
