"""A claim that independent sources agree on cites them all."""

from collections.abc import Sequence

from ibid.cpu import compute
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.report_pb2 import Claim
from ibid_services.fact_check.cascade import judge
from ibid_services.fact_check.crosscheck.witnesses import Witnesses, copied
from ibid_services.fact_check.evidence import Excerpt, Line, coverage
from ibid_services.fact_check.figures import lacking
from ibid_services.fact_check.statement import Statement, mentioned

_LIKELY = 0.6  # the share of a claim that a line must hold to be worth a model's time
_FEWEST_TRIES, _CLAIMS_PER_TRY = 8, 5


async def corroborate(claims: Sequence[Claim], witnesses: Witnesses) -> None:
    """Adds citations. The likeliest candidates are tried first, within a budget."""
    candidates = await compute(_candidates, claims, witnesses)
    for claim, line in candidates[: max(_FEWEST_TRIES, len(claims) // _CLAIMS_PER_TRY)]:
        if witnesses.origin(line.source) in {witnesses.origin(c.source) for c in claim.citations}:
            continue
        alone = Excerpt(Passage(text=line.said.text))
        if (await judge(Statement(claim.text), [alone])).verdict == Claim.SUPPORTED:
            claim.citations.append(line.cite())


def _candidates(claims: Sequence[Claim], witnesses: Witnesses) -> list[tuple[Claim, Line]]:
    found = []
    for claim in claims:
        said = Statement(claim.text)
        if claim.verdict != Claim.SUPPORTED or claim.cells or said.opens_with_pronoun:
            continue
        for line in witnesses.similar(said, _LIKELY, (c.source for c in claim.citations)):
            if (
                not lacking(said.figures, line.said.figures)
                and all(mentioned(name, line.said.mentions) for name in said.names)
                and not any(copied(Statement(c.quote), line.said) for c in claim.citations)
            ):
                found.append((coverage(said, [line.said]), claim, line))
    return [(claim, line) for _, claim, line in sorted(found, key=lambda entry: -entry[0])]
