"""The three looks at a finished report, in the order that lets each use the one before."""

from copy import deepcopy

from ibid.cpu import compute
from ibid.rpc.peers import Peers
from ibid.v1.fact_check_pb2 import CrossCheckRequest, CrossCheckResponse
from ibid_services.fact_check.crosscheck.contradictions import contradictions
from ibid_services.fact_check.crosscheck.corroboration import corroborate
from ibid_services.fact_check.crosscheck.second_opinion import second_opinion
from ibid_services.fact_check.crosscheck.witnesses import Witnesses
from ibid_services.fact_check.evidence import Excerpt


async def cross_check(peers: Peers, request: CrossCheckRequest) -> CrossCheckResponse:
    claims = [deepcopy(claim) for claim in request.claims]
    excerpts = [Excerpt(passage) for passage in request.passages]
    if request.HasField("spending"):
        await second_opinion(peers, claims, excerpts, request.spending)
    witnesses = await compute(Witnesses, excerpts)
    await corroborate(claims, witnesses)
    return CrossCheckResponse(
        improved=[new for new, old in zip(claims, request.claims, strict=True) if new != old],
        contradictions=await contradictions(claims, witnesses, request.sources),
    )
