"""One claim against given passages, cheapest step first.

1. `verbatim`: a faithful quotation is supported.
2. `flaws`: figures, names, roles and qualifiers are compared with the source's.
3. `scoring`: an entailment model reads the closest sentences.

The fourth step, a provider's model, runs later on what stays doubtful: see `second_opinion`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ibid import local_models
from ibid.cpu import compute
from ibid.text.language import detect
from ibid.v1.report_pb2 import Citation, Claim
from ibid_services.fact_check.evidence import Excerpt, coverage, premise_for
from ibid_services.fact_check.figures import respelled
from ibid_services.fact_check.flaws import Flaw
from ibid_services.fact_check.flaws.amounts import misuses
from ibid_services.fact_check.flaws.edits import Comparison
from ibid_services.fact_check.flaws.qualifiers import overstatements
from ibid_services.fact_check.flaws.roles import reversals
from ibid_services.fact_check.flaws.unknowns import Background, unknowns
from ibid_services.fact_check.scoring import Calibration, Entailment, calibration
from ibid_services.fact_check.statement import Statement
from ibid_services.fact_check.verbatim import quotation
from ibid_services.fact_check.wording import without_connective

_QUOTED_SCORE, _UNKNOWN_SCORE = 0.99, 0.4
_VETO = 0.25  # a chance of contradiction that no score outweighs
_SURELY_CONTRADICTS = 0.95
# The model also calls unrelated sentences contradictory, so it rejects only what is this close.
_SAME_TERMS, _SAME_ORDER = 0.7, 0.5
_REWORDED_FAITHFULLY = _PIECED = 0.5
# The model doubts many a sound long sentence, but its flat no to a short one can be trusted.
_SHORT_CLAIM, _NOT_SAID = 16, 0.03
# A long sentence that is mostly sound scores well, however much else it adds.
_MOST_NEW_TERMS = 5
_LEAST_OF_A_PROOF = 0.45  # the share of a claim's terms, if both are in one language
_NOT_ALL_OF_IT = "The passage does not clearly say all of it."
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
    return Claim(verdict=Claim.SUPPORTED, score=_QUOTED_SCORE, citations=[citation], reason=reason)


async def examine(
    claim: Statement, excerpts: Sequence[Excerpt], background: Background = _NOTHING_ELSE
) -> Examination | None:
    claim = Statement(without_connective(claim.text))
    found = await compute(_inspect, claim, excerpts, background)
    if not found or not found.english:
        return found
    premise = found.comparison.premise
    pair = (premise.said.text, respelled(claim.text, claim.figures, premise.figures))
    try:
        [row], [vector] = await local_models.entailment_in_depth([pair])
    except local_models.ModelUnavailable:
        return found
    entails, neutral, contradicts = row.tolist()
    return replace(found, model=Entailment(entails, neutral, contradicts, vector))


def _inspect(
    claim: Statement, excerpts: Sequence[Excerpt], background: Background = _NOTHING_ELSE
) -> Examination | None:
    """The part of an examination that needs no model."""
    if not claim.keys or not (premise := premise_for(claim, excerpts)):
        return None
    comparison = Comparison(claim, premise)
    english = claim.english and premise.said.english
    texts = [excerpt.text for excerpt in excerpts]
    flaws = [*distortions(comparison), *unknowns(claim, texts, background, english)]
    return Examination(comparison, sorted(flaws, key=lambda flaw: not flaw.fatal), english)


def distortions(comparison: Comparison) -> list[Flaw]:
    """The ways in which a claim bends what its source says."""
    claim, premise = comparison.claim, comparison.premise
    flaws = list(comparison.flaws())
    if claim.english and premise.said.english:
        for find in (reversals, overstatements, misuses):
            flaws += find(claim, premise)
    return flaws


def decide(found: Examination, fitted: Calibration) -> Claim:
    score = fitted.score(found.comparison, found.model) if found.model else _UNKNOWN_SCORE
    if objection := _objection(found):
        verdict = Claim.REJECTED if objection.fatal else Claim.UNCERTAIN
        reason = objection.reason
        score = min(score, 1 - fitted.threshold if objection.fatal else fitted.threshold)
    elif score >= fitted.threshold:
        verdict, reason = Claim.SUPPORTED, "The passage says it in other words."
    else:
        verdict, reason = Claim.UNCERTAIN, _NOT_ALL_OF_IT
    citations = found.comparison.premise.citations()
    return Claim(verdict=verdict, score=score, citations=citations, reason=reason)


def withstands(found: Examination) -> bool:
    """Whether nothing here speaks against a proof that a stronger judge has accepted."""
    comparison = found.comparison
    claim, proof = comparison.claim, comparison.premise.said
    same_language = found.english or detect(claim.text) == detect(proof.text)
    return (
        # A paraphrase may count or abbreviate for itself, but a near copy has no such excuse.
        not any(flaw.fatal or comparison.near_copy for flaw in found.flaws)
        and not distortions(comparison)
        and not (found.model and found.model.contradicts >= _VETO)
        # A weak judge accepts anything, so it may settle a doubt but not overrule a flat no.
        and not (found.model and found.model.entails < _NOT_SAID)
        and (not same_language or coverage(claim, [proof]) >= _LEAST_OF_A_PROOF)
    )


def _objection(found: Examination) -> Flaw | None:
    comparison, model = found.comparison, found.model
    if found.flaws and found.flaws[0].fatal:
        return found.flaws[0]
    terms = comparison.claim.terms
    same_subject = len(terms & comparison.source.terms) >= _SAME_TERMS * len(terms)
    close = same_subject and comparison.likeness >= _SAME_ORDER
    if model and model.contradicts >= _SURELY_CONTRADICTS and close:
        return Flaw("The passage contradicts it.", fatal=True)
    if found.flaws:
        return found.flaws[0]
    if not found.english:
        return Flaw("It is no quotation, and the local checker reads only English.")
    if not model:
        return Flaw("It is no quotation, and the local checker's model is unavailable.")
    if model.contradicts >= _VETO or (comparison.rewords and model.entails < _REWORDED_FAITHFULLY):
        return Flaw("The passage may say something different.")
    return _unsaid(comparison, model)


def _unsaid(comparison: Comparison, model: Entailment) -> Flaw | None:
    """Signs that a claim says more than its passages do, which its score would miss."""
    claim, premise = comparison.claim, comparison.premise
    short = len(claim.words) <= _SHORT_CLAIM
    if short and model.entails < _NOT_SAID:
        return Flaw(_NOT_ALL_OF_IT)
    if not short and len(claim.terms - premise.said.terms) > _MOST_NEW_TERMS:
        return Flaw("It says much that the passage does not.")
    # Scores are fitted on single passages. Across several, almost any wording finds its words.
    if len({line.excerpt for line in premise.lines}) > 1 and model.entails < _PIECED:
        return Flaw("Its words come from several passages, which do not clearly say this.")
    return None
