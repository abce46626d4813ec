"""The synthesis servicer."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from ibid.cpu import compute
from ibid.report.markdown import with_markdown
from ibid.rpc.peers import Peers
from ibid.runtime import Runtime
from ibid.v1 import synthesis_pb2 as pb
from ibid.v1.plan_pb2 import Written
from ibid.v1.report_pb2 import Report
from ibid_services.synthesis import exports
from ibid_services.synthesis.follow_ups import suggest_follow_ups
from ibid_services.synthesis.parts import chat, write_part
from ibid_services.synthesis.relations import extract_relations


@dataclass
class Synthesis:
    peers: Peers

    def WritePart(self, request: pb.WritePartRequest) -> AsyncIterator[Written]:
        return write_part(self.peers, request.assignment, request.kind)

    def Chat(self, request: pb.ChatRequest) -> AsyncIterator[Written]:
        return chat(self.peers, request.brief)

    async def SuggestFollowUps(
        self, request: pb.SuggestFollowUpsRequest
    ) -> pb.SuggestFollowUpsResponse:
        questions = await suggest_follow_ups(self.peers, request.brief)
        return pb.SuggestFollowUpsResponse(questions=questions)

    async def ExtractRelations(
        self, request: pb.ExtractRelationsRequest
    ) -> pb.ExtractRelationsResponse:
        relations = await extract_relations(self.peers, request.brief, request.report)
        return pb.ExtractRelationsResponse(relations=relations)

    async def Assemble(self, request: pb.AssembleRequest) -> Report:
        return await compute(with_markdown, request.report)

    async def Render(self, request: pb.RenderRequest) -> pb.Export:
        return await compute(exports.render, request.run, request.format)


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator[Synthesis]:
    yield Synthesis(runtime.peers)
