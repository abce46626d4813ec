"""Sentences that are the writer's own: inferences, and figures that the calculator worked out."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ibid.v1.report_pb2 import Citation, Claim
from ibid_services.fact_check.cascade import distortions
from ibid_services.fact_check.evidence import Excerpt, closest, coverage, premise_for
from ibid_services.fact_check.figures import Figure, figures_in, lacking
from ibid_services.fact_check.flaws.edits import Comparison
from ibid_services.fact_check.flaws.unknowns import Background, unknowns
from ibid_services.fact_check.statement import Statement
from ibid_services.fact_check.wording import any_of

_ALL_THIS = r"(?:this|that|these|together,? these|all of this|the (?:evidence|sources|findings))"
_ALL_THIS += r"(?: \w+)?"
_INFERS = any_of(
    rf"""{_ALL_THIS} (?:suggests?|impl(?:y|ies)|indicates?|points? to);
    (?:dies|das) (?:deutet|legt|lässt|spricht); (?:cela|ceci) (?:suggère|indique|laisse);
    esto (?:sugiere|indica); (?:isso|isto) (?:sugere|indica); (?:ciò|questo) (?:suggerisce|indica);
    dit (?:suggereert|wijst); это (?:говорит|указывает|предполагает|свидетельствует|позволяет);
    这(?:表明|说明|意味着); これは.*示唆; このことは; 이는; يشير هذا; وهذا يشير; इससे"""
)
_SUMS_UP = any_of(
    f"""{_ALL_THIS} (?:means?|highlights?|underscores?);
    taken together; overall; on balance; in (?:sum|summary|short|conclusion); all in all;
    insgesamt; zusammengenommen; zusammenfassend; dans l['’]ensemble; globalement; pris ensemble;
    en (?:conjunto|general|resumen|résumé); em (?:conjunto|geral|suma); no geral; nel complesso;
    complessivamente; al met al; over het geheel; в целом; в совокупности; 总体; 总的来; 综合;
    综上; 全体として; 総合すると; 전반적으로; 종합하면; بشكل عام; إجمالا; कुल मिलाकर"""
)
_OPENING = re.compile(rf"\W*(?:(?P<infers>{_INFERS})|{_SUMS_UP})(?![a-z])(?:,| that)?\s*", re.I)
_JUDGES = re.compile(
    r"\b(?:suggests?|may|might|could|would|should|likely|unlikely|probably|appears?|seems?"
    r"|depends?|best|better|worth|stronger|weaker|mixed|unclear|points? to|can|need|needs"
    r"|importance|matters?|trade-offs?)\b"
)
# What someone said or found is a fact, however the sentence opens.
_REPORTS = re.compile(
    r"\baccording to\b|\b(?:critics|experts|researchers|scientists|historians|scholars|analysts"
    r"|officials|studies|surveys?|research|trials?)\b(?: \w+){0,2} (?:agreed?|argued?|believed?"
    r"|confirm\w*|dismiss\w*|f[io]u?nds?|prove[dns]?|report\w*|sa(?:y|ys|id)|show\w*|warn\w*)\b",
    re.IGNORECASE,
)
_FROM_THE_EVIDENCE = 0.5
_MOST_COUNTED = 3  # a writer may count "the three options" for itself
_CONSTANTS = {100, 1000, 1e6, 1e9, 24, 52, 60, 365}


def inferred(claim: Statement) -> Statement | None:
    """What follows the wording that opens an inference, if the sentence has such wording."""
    opening = _OPENING.match(claim.text)
    return Statement(claim.text[opening.end() :]) if opening else None


def is_analysis(claim: Statement, excerpts: Sequence[Excerpt], texts: Sequence[Statement]) -> bool:
    """An inference says that it is one, brings no figure, name or testimony, and bends no fact."""
    opening = _OPENING.match(claim.text)
    if not opening or _REPORTS.search(claim.text):
        return False
    rest = Statement(claim.text[opening.end() :])
    english = claim.english and all(text.english for text in texts)
    if any(flaw.fatal for flaw in unknowns(claim, texts, Background(), english)):
        return False
    known = (figure for text in texts for figure in text.figures)
    if any(figure.value > _MOST_COUNTED for figure in lacking(rest.figures, known)):
        return False
    premise = premise_for(rest, closest(rest, excerpts, 2))
    if premise and distortions(Comparison(rest, premise)):
        return False
    # "Overall" can stand before any fact, so what follows must be a judgement or a recap.
    return bool(
        opening["infers"]
        or not english
        or _JUDGES.search(claim.text)
        or coverage(rest, texts) >= _FROM_THE_EVIDENCE
    )


def calculated(
    claim: Statement,
    calculations: Iterable[str],
    excerpts: Sequence[Excerpt],
    background: Background,
) -> Claim | None:
    """The verdict on a claim whose new figures all come from sums over the evidence's figures."""
    texts = background.texts
    known = [figure for text in texts for figure in text.figures]
    new = [figure for figure in lacking(claim.figures, known) if not figure.minor]
    shown: list[str] = []
    inputs: list[Figure] = []
    for calculation in calculations:
        expression, _, result = calculation.rpartition("=")
        operands = [f for f in _operands(expression) if not f.minor and f.value not in _CONSTANTS]
        results = figures_in(result)
        if not all(_given(operand, known) for operand in operands):
            continue
        known += results  # a later sum may build on it
        if used := [figure for figure in new if _given(figure, results)]:
            new = [figure for figure in new if figure not in used]
            shown.append(calculation)
            inputs += operands
    names_only = Statement(re.sub(r"\d", " ", claim.text))
    if (
        new
        or not shown
        or any(f.fatal for f in unknowns(names_only, texts, Background(), claim.english))
    ):
        return None
    reason = f"Calculated: {'; '.join(shown)}."
    return Claim(verdict=Claim.ANALYSIS, citations=_where(inputs, claim, excerpts), reason=reason)


def _operands(expression: str) -> list[Figure]:
    return figures_in(re.sub(r"[-+*/()]|, ", " ; ", expression.replace("_", "")))


def _given(figure: Figure, sources: Iterable[Figure]) -> bool:
    """A calculator drops units: 0.25 may be 25%, and 1.2 may be 1.2 million."""
    return any(
        _near(one, other, figure.step / figure.scale if one != figure.value else figure.step)
        for source in sources
        for one in {figure.value, figure.value / figure.scale}
        for other in _readings(source, figure)
    )


def _readings(source: Figure, figure: Figure) -> Iterator[float]:
    yield from (source.value, source.value / source.scale)
    if "percent" in (figure.kind, source.kind):
        yield source.value * 100 if figure.kind == "percent" else source.value / 100


def _near(written: float, exact: float, step: float) -> bool:
    return abs(abs(written) - abs(exact)) <= step / 2


def _where(inputs: list[Figure], claim: Statement, excerpts: Sequence[Excerpt]) -> list[Citation]:
    lines = [line for excerpt in excerpts for line in excerpt.lines]
    lines.sort(key=lambda line: -len(claim.terms & line.said.terms))
    found = (next((x for x in lines if _given(f, x.said.figures)), None) for f in inputs)
    return [line.cite() for line in dict.fromkeys(found) if line]
