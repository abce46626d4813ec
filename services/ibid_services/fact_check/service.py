"""The fact_check service."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ibid import local_models
from ibid.errors import InvalidInput, TooLarge
from ibid.runtime import Runtime
from ibid.v1 import fact_check_pb2 as pb
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.report_pb2 import Claim
from ibid_services.fact_check.cascade import judge
from ibid_services.fact_check.drafts import Desk, check_sentence
from ibid_services.fact_check.evidence import Excerpt
from ibid_services.fact_check.statement import Statement

_MOST_ITEMS = 100
_LONGEST_CLAIM = 2000
_LONGEST_EVIDENCE = 200_000


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator["FactCheck"]:
    if not runtime.one_shot:
        runtime.warm_up(local_models.load("entailment"))
    yield FactCheck(runtime)


class FactCheck:
    def __init__(self, runtime: Runtime) -> None:
        self._peers = runtime.peers

    async def Check(self, request: pb.CheckRequest) -> pb.CheckResponse:
        _validate(request)
        return pb.CheckResponse(results=await asyncio.gather(*map(_check_item, request.items)))

    async def CheckSentences(self, request: pb.CheckSentencesRequest) -> pb.CheckSentencesResponse:
        excerpts = [Excerpt(passage) for passage in request.passages]
        desk = Desk(excerpts, Statement(request.question), request.calculations)
        claims = await asyncio.gather(*(check_sentence(s, desk) for s in request.sentences))
        return pb.CheckSentencesResponse(claims=claims)

    async def CrossCheck(self, request: pb.CrossCheckRequest) -> pb.CrossCheckResponse:
        return pb.CrossCheckResponse()


async def _check_item(item: pb.CheckRequest.Item) -> Claim:
    result = await judge(Statement(item.claim), [Excerpt(Passage(text=item.evidence))])
    result.text = item.claim
    return result


def _validate(request: pb.CheckRequest) -> None:
    if not 1 <= len(request.items) <= _MOST_ITEMS:
        raise InvalidInput(
            f"The request has {len(request.items)} items.", f"Send from 1 to {_MOST_ITEMS}."
        )
    for number, item in enumerate(request.items, 1):
        if not item.claim.strip() or not item.evidence.strip():
            raise InvalidInput(f"Item {number} is incomplete.", "Give it a claim and evidence.")
        if len(item.claim) > _LONGEST_CLAIM or len(item.evidence) > _LONGEST_EVIDENCE:
            raise TooLarge(
                f"Item {number} is too long.",
                f"Keep a claim to {_LONGEST_CLAIM:,} characters and evidence to "
                f"{_LONGEST_EVIDENCE:,}, or audit the whole text instead.",
            )
