"""The fact_check service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ibid import local_models
from ibid.errors import InvalidInput, TooLarge
from ibid.runtime import Runtime
from ibid.v1 import fact_check_pb2 as pb
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.file_parse_pb2 import Block, ParseRequest
from ibid.v1.report_pb2 import Claim
from ibid_services.fact_check.audit.claims import research_claim
from ibid_services.fact_check.audit.documents import audit_document
from ibid_services.fact_check.cascade import judge
from ibid_services.fact_check.crosscheck.report import cross_check
from ibid_services.fact_check.drafts import Desk, check_sentence
from ibid_services.fact_check.evidence import Excerpt
from ibid_services.fact_check.flaws.unknowns import Background
from ibid_services.fact_check.pacing import few_at_a_time
from ibid_services.fact_check.statement import Statement

_MOST_ITEMS = 100
_LONGEST_CLAIM = 2000
_LONGEST_EVIDENCE = 200_000
_LONGEST_TEXT = 1_000_000


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator["FactCheckServicer"]:
    if not runtime.one_shot:
        runtime.warm_up(local_models.load("entailment"))
    yield FactCheckServicer(runtime)


class FactCheckServicer:
    def __init__(self, runtime: Runtime) -> None:
        self._peers = runtime.peers

    async def Check(self, request: pb.CheckRequest) -> pb.CheckResponse:
        _validate(request)
        return pb.CheckResponse(results=await few_at_a_time(map(_check_item, request.items)))

    async def CheckSentences(self, request: pb.CheckSentencesRequest) -> pb.CheckSentencesResponse:
        excerpts = [Excerpt(passage) for passage in request.passages]
        question = Statement(request.question)
        background = Background([question, *(e.text for e in excerpts)], subject=[question])
        desk = Desk(excerpts, background, request.calculations)
        claims = await few_at_a_time(check_sentence(s, desk) for s in request.sentences)
        return pb.CheckSentencesResponse(claims=claims)

    async def CrossCheck(self, request: pb.CrossCheckRequest) -> pb.CrossCheckResponse:
        return await cross_check(self._peers, request)

    async def Audit(self, request: pb.AuditRequest) -> pb.AuditResponse:
        text, claim = request.text.strip(), " ".join(request.claim.split())
        if [bool(text), bool(request.blocks), bool(claim)].count(True) != 1:
            raise InvalidInput(
                "An audit takes one thing to check.", "Set one of `text`, `blocks` and `claim`."
            )
        _require_at_most(_LONGEST_CLAIM, len(claim), "The claim")
        _require_at_most(
            _LONGEST_TEXT, len(text) + sum(len(b.text) for b in request.blocks), "The text"
        )
        if claim:
            return await research_claim(self._peers, claim)
        return await audit_document(self._peers, request.blocks or await self._read_markdown(text))

    async def _read_markdown(self, text: str) -> list[Block]:
        request = ParseRequest(file_name="text.md", data=text.encode())
        parts = self._peers.file_parse.Parse(iter([request]))
        return [block async for part in parts for block in part.blocks]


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
        _require_at_most(_LONGEST_CLAIM, len(item.claim), f"The claim of item {number}")
        _require_at_most(_LONGEST_EVIDENCE, len(item.evidence), f"The evidence of item {number}")


def _require_at_most(limit: int, length: int, what: str) -> None:
    if length > limit:
        raise TooLarge(f"{what} has {length:,} characters.", f"Send parts of at most {limit:,}.")
