"""The section_research servicer."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from ibid.rpc.peers import Peers
from ibid.runtime import Runtime
from ibid.v1 import section_research_pb2 as pb
from ibid.v1.evidence_pb2 import Evidence
from ibid.v1.plan_pb2 import Written
from ibid.writing.loop import write
from ibid_services.section_research.explorer import take_step
from ibid_services.section_research.gathering import gather

_PROMPT = Path(__file__).with_name("section.md.j2")


@dataclass
class SectionResearch:
    peers: Peers

    async def GatherSection(self, request: pb.GatherSectionRequest) -> Evidence:
        return await gather(self.peers, request)

    async def TakeStep(self, request: pb.TakeStepRequest) -> pb.TakeStepResponse:
        return await take_step(self.peers, request)

    def WriteSection(self, request: pb.WriteSectionRequest) -> AsyncIterator[Written]:
        return write(self.peers, request.assignment, _PROMPT)


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator[SectionResearch]:
    yield SectionResearch(runtime.peers)
