"""A writer's sentences: each is judged on what it cites, and re-cited before it is given up."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ibid.cpu import compute
from ibid.v1.fact_check_pb2 import CheckSentencesRequest
from ibid.v1.report_pb2 import Claim
from ibid_services.fact_check import analysis
from ibid_services.fact_check.cascade import judge, quoted
from ibid_services.fact_check.evidence import Excerpt, closest, coverage
from ibid_services.fact_check.flaws.unknowns import Background
from ibid_services.fact_check.statement import Statement, mentioned
from ibid_services.fact_check.verbatim import quotation
from ibid_services.fact_check.wording import OPENING_PRONOUN

Sentence = CheckSentencesRequest.Sentence

_WORST_FIRST = (Claim.REJECTED, Claim.UNCERTAIN, Claim.ANALYSIS, Claim.SUPPORTED)
_WORTH_A_TRY = 0.5  # the share of a claim's terms that uncited passages must hold


@dataclass(frozen=True)
class Desk:
    """Everything that the writer was given."""

    excerpts: Sequence[Excerpt]
    background: Background
    calculations: Sequence[str] = ()


async def check_sentence(sentence: Sentence, desk: Desk) -> Claim:
    cited = [desk.excerpts[n] for n in dict.fromkeys(sentence.cited) if 0 <= n < len(desk.excerpts)]
    claim = Statement(sentence.text)
    if citation := await compute(quotation, claim, [*cited, *desk.excerpts]):
        result = quoted(citation)
    elif sentence.cells:
        cells = (_check(Statement(cell), cited, desk) for cell in _cell_sentences(sentence))
        result = _weakest(await asyncio.gather(*cells))
    else:
        result = await _check(claim, cited, desk)
    if result.verdict == Claim.SUPPORTED and (other := _someone_else(sentence, result, desk)):
        result.verdict, result.reason = Claim.UNCERTAIN, f"The source says this of “{other}”."
    result.text = sentence.text
    return result


async def _check(claim: Statement, cited: list[Excerpt], desk: Desk) -> Claim:
    if desk.calculations and (
        result := await compute(
            analysis.calculated, claim, desk.calculations, desk.excerpts, desk.background
        )
    ):
        return result
    result = await _with_repair(analysis.inferred(claim) or claim, cited, desk)
    if result.verdict == Claim.UNCERTAIN and await compute(
        analysis.is_analysis, claim, desk.excerpts, desk.background.texts
    ):
        return Claim(verdict=Claim.ANALYSIS, reason="The writer's own inference from the evidence.")
    return result


async def _with_repair(claim: Statement, cited: list[Excerpt], desk: Desk) -> Claim:
    first = await judge(claim, cited, desk.background)
    if first.verdict == Claim.SUPPORTED:
        return first
    others = await compute(closest, claim, desk.excerpts, 2)
    promising = await compute(coverage, claim, [other.text for other in others]) >= _WORTH_A_TRY
    if cited and (set(others) <= set(cited) or not promising):
        return first
    second = await judge(claim, others, desk.background)
    if not promising and second.verdict != Claim.SUPPORTED:
        del second.citations[:]  # they would lend it a standing that it does not have
        if second.verdict == Claim.UNCERTAIN:
            second.reason = "It cites nothing, and no passage was found to support it."
    if not cited or second.verdict == Claim.SUPPORTED:
        return second
    return second if second.verdict == Claim.REJECTED and first.verdict != second.verdict else first


def _someone_else(sentence: Sentence, result: Claim, desk: Desk) -> str:
    """Whom the source means, if the reader can only take the opening pronoun for another."""
    if not OPENING_PRONOUN.match(sentence.text):
        return ""
    previous = Statement(sentence.previous)
    if previous.opens_with_pronoun or not previous.capitalized:
        return ""
    citation = result.citations[0]
    excerpt = next(excerpt for excerpt in desk.excerpts if excerpt.holds(citation))
    lines = excerpt.lines_of(citation)
    while lines[0].said.opens_with_pronoun and lines[0].number:
        lines.insert(0, excerpt.lines[lines[0].number - 1])
    if any(mentioned([w], line.said.mentions) for w in previous.capitalized for line in lines):
        return ""
    first = lines[0].said
    subject = [run for run in first.capitalized_runs if run[0] in first.words[:2] and len(run) > 1]
    named = subject and mentioned(subject[0], Statement(sentence.text).mentions)
    return first.spelling(subject[0]) if subject and not named else ""


def _cell_sentences(row: Sentence) -> list[str]:
    """A row says one thing about its first cell in each of the others."""
    labelled, rest = [], row.text
    for cell in filter(None, row.cells):
        column, found, after = rest.partition(f": {cell}")
        if not found:
            return [row.text]
        labelled.append((column.removeprefix("; "), cell))
        rest = after
    sentences = [
        f"For {labelled[0][1]}, the {_lowered(column)} is {_lowered(cell).rstrip('.')}."
        for column, cell in labelled[1:]
        if re.search(r"\w", cell) and cell.lower() != "n/a"
    ]
    return sentences or [row.text]


def _lowered(cell: str) -> str:
    """Without the capital that any cell may open with, which would pass for a name."""
    first, _, rest = cell.partition(" ")
    return cell[0].lower() + cell[1:] if first.istitle() and not rest[:1].isupper() else cell


def _weakest(parts: Iterable[Claim]) -> Claim:
    weakest, *others = sorted(parts, key=lambda c: (_WORST_FIRST.index(c.verdict), c.score))
    for citation in (citation for other in others for citation in other.citations):
        if citation not in weakest.citations:
            weakest.citations.append(citation)
    return weakest
