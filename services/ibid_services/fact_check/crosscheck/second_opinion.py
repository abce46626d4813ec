"""The last step of the cascade: one call to a provider's model, for all that stayed doubtful.

The model is trusted only to point. A verdict rises when the sentences that it quotes really stand
in the evidence, and pass the checks that code can make.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from ibid.cpu import compute
from ibid.errors import IbidError
from ibid.rpc.peers import Peers
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.model_gateway_pb2 import GenerateRequest
from ibid.v1.report_pb2 import Citation, Claim
from ibid.v1.spending_pb2 import Spending
from ibid.writing.generation import ask
from ibid.writing.prompts import material, render
from ibid_services.fact_check.cascade import examine, withstands
from ibid_services.fact_check.evidence import Excerpt
from ibid_services.fact_check.flaws.unknowns import Background
from ibid_services.fact_check.scoring import calibration
from ibid_services.fact_check.statement import Statement
from ibid_services.fact_check.verbatim import sentences_holding
from ibid_services.fact_check.wording import OPENING_PRONOUN

_MOST_CLAIMS = 30
_TOKENS_PER_CLAIM = 70

_log = logging.getLogger(__name__)


class _Proof(BaseModel):
    number: int = Field(description="The claim's number.")
    quotes: list[str] = Field(max_length=2)


class _Opinion(BaseModel):
    supported: list[_Proof]


async def second_opinion(
    peers: Peers,
    claims: Sequence[Claim],
    excerpts: Sequence[Excerpt],
    spending: Spending,
    *,
    private: bool = False,
) -> None:
    """Raises the verdicts that the model can prove. If it fails, they stay as they are."""
    doubtful = [(c, _cited(c, excerpts)) for c in claims if c.verdict == Claim.UNCERTAIN]
    # Out of its paragraph, nobody can tell whom a "he" means.
    doubtful = [(c, cited) for c, cited in doubtful if cited and not OPENING_PRONOUN.match(c.text)]
    doubtful = sorted(doubtful, key=lambda entry: -entry[0].score)[:_MOST_CLAIMS]
    if not doubtful:
        return
    shown = list(dict.fromkeys(excerpt for _, cited in doubtful for excerpt in cited))
    template = Path(__file__).with_suffix(".md.j2")
    request = GenerateRequest(
        spending=spending,
        role="fact_check",
        purpose="check",
        material=material(excerpt.passage for excerpt in shown),
        prompt=render(template, claims=[_labelled(claim) for claim, _ in doubtful]),
        expected_tokens=_TOKENS_PER_CLAIM * len(doubtful),
        # A claim may draw on a file even where its citation is of a page.
        private=private or any(excerpt.passage.file_name for excerpt in excerpts),
    )
    try:
        opinion = await ask(peers, request, _Opinion)
    except IbidError as error:
        _log.debug("No second opinion: %s", error)
        return
    for number, quotes in {proof.number: proof.quotes for proof in opinion.supported}.items():
        if 1 <= number <= len(doubtful):
            await _raise_if_proved(doubtful[number - 1][0], quotes, shown)


async def _raise_if_proved(claim: Claim, quotes: list[str], shown: list[Excerpt]) -> None:
    found = [await compute(sentences_holding, Statement(quote), shown) for quote in quotes]
    proof = [citation for citation in found if citation]
    if not proof or len(proof) < len(quotes):
        return
    around = [excerpt.text for excerpt in shown if any(map(excerpt.holds, proof))]
    quoted = [Excerpt(Passage(text=citation.quote)) for citation in proof]
    examination = await examine(Statement(claim.text), quoted, Background(subject=around))
    if examination is not None and await compute(withstands, examination):
        claim.verdict, claim.score = Claim.SUPPORTED, max(claim.score, calibration().threshold)
        claim.reason = "A language model found this proof, and it stands in the source."
        del claim.citations[:]
        claim.citations.extend(_distinct(proof))


def _cited(claim: Claim, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    return [excerpt for excerpt in excerpts if any(map(excerpt.holds, claim.citations))]


def _labelled(claim: Claim) -> str:
    cells = zip(claim.columns, claim.cells, strict=False)
    return "; ".join(f"{column}: {cell}" for column, cell in cells) or claim.text


def _distinct(citations: list[Citation]) -> list[Citation]:
    return list({(c.source, c.start, c.end): c for c in citations}.values())
