"""One claim against given passages, cheapest step first.

1. `verbatim`: a faithful quotation is supported.
2. `flaws`: figures and names are compared by value.
3. `scoring`: an entailment model reads the closest sentences.

The fourth step, a provider's model, runs later on what stays doubtful: see `second_opinion`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ibid import local_models
from ibid.cpu import compute
from ibid.v1.report_pb2 import Citation, Claim
from ibid_services.fact_check.evidence import Excerpt, coverage, premise_for
from ibid_services.fact_check.flaws import Background, Comparison, Flaw, unknowns
from ibid_services.fact_check.scoring import Calibration, Entailment, calibration, features
from ibid_services.fact_check.statement import Statement
from ibid_services.fact_check.verbatim import quotation

QUOTED_SCORE = 0.99
CONTRADICTED = "The passage contradicts it."

_VETO = 0.3  # a chance of contradiction that no score outweighs
_SURELY_CONTRADICTS = 0.95
# The model also calls unrelated sentences contradictory, so it rejects only what is this close.
_SAME_SUBJECT = 0.7
_NOTHING_ELSE = Background()


@dataclass(frozen=True)
class Examination:
    """All that is known of a claim before it is given a verdict."""

    comparison: Comparison
    flaws: list[Flaw]
    english: bool
    # None where the entailment model was not asked, or could not be.
    model: Entailment | None = None


async def judge(
    claim: Statement, excerpts: Sequence[Excerpt], background: Background = _NOTHING_ELSE
) -> Claim:
    if citation := await compute(quotation, claim, excerpts):
        return quoted(citation)
    if examination := await examine(claim, excerpts, background):
        return await compute(decide, examination, calibration())
    return Claim(verdict=Claim.UNCERTAIN, reason="No passage bears on it.")


def quoted(citation: Citation) -> Claim:
    reason = "The passage says it word for word."
    return Claim(verdict=Claim.SUPPORTED, score=QUOTED_SCORE, citations=[citation], reason=reason)


async def examine(
    claim: Statement, excerpts: Sequence[Excerpt], background: Background = _NOTHING_ELSE
) -> Examination | None:
    found = await compute(inspect, claim, excerpts, background)
    if not found or not found.english:
        return found
    try:
        [row] = await local_models.entailment([(found.comparison.premise.said.text, claim.text)])
    except local_models.ModelUnavailable:
        return found
    return Examination(found.comparison, found.flaws, True, Entailment(*row.tolist()))


def inspect(
    claim: Statement, excerpts: Sequence[Excerpt], background: Background = _NOTHING_ELSE
) -> Examination | None:
    """The part of an examination that needs no model."""
    if not claim.keys or not (premise := premise_for(claim, excerpts)):
        return None
    comparison = Comparison(claim, premise)
    english = claim.english and premise.said.english
    texts = [excerpt.text for excerpt in excerpts]
    flaws = [*comparison.flaws(), *unknowns(claim, texts, background, english)]
    return Examination(comparison, sorted(flaws, key=lambda flaw: not flaw.fatal), english)


def decide(found: Examination, fitted: Calibration) -> Claim:
    comparison, model = found.comparison, found.model
    score = fitted.score(features(comparison, model)) if model else 0.5
    objection = _objection(found)
    if objection:
        verdict, reason = Claim.REJECTED if objection.fatal else Claim.UNCERTAIN, objection.reason
    elif score >= fitted.threshold:
        verdict, reason = Claim.SUPPORTED, "The passage says it in other words."
    else:
        verdict, reason = Claim.UNCERTAIN, "The passage does not clearly say all of it."
    if verdict == Claim.REJECTED:
        score = min(score, 1 - fitted.threshold)
    citations = comparison.premise.citations()
    return Claim(verdict=verdict, score=score, citations=citations, reason=reason)


def _objection(found: Examination) -> Flaw | None:
    comparison, model = found.comparison, found.model
    if found.flaws and found.flaws[0].fatal:
        return found.flaws[0]
    if model and model.contradicts >= _SURELY_CONTRADICTS:
        close = coverage(comparison.claim, [comparison.source]) >= _SAME_SUBJECT
        if close:
            return Flaw(CONTRADICTED, fatal=True)
    if found.flaws:
        return found.flaws[0]
    if not found.english:
        return Flaw("It is no quotation, and the local checker reads only English.")
    if not model:
        return Flaw("It is no quotation, and the local checker's model is unavailable.")
    if model.contradicts >= _VETO or (comparison.rewords and model.entails < 0.5):
        return Flaw("The passage may say something different.")
    return None
