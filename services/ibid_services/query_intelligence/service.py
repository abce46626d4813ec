"""The query_intelligence servicer."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from ibid.rpc.peers import Peers
from ibid.runtime import Runtime
from ibid.v1 import query_intelligence_pb2 as pb
from ibid_services.query_intelligence.critic import critique
from ibid_services.query_intelligence.planner import make_plan
from ibid_services.query_intelligence.triage import triage


@dataclass
class QueryIntelligence:
    peers: Peers

    async def Triage(self, request: pb.TriageRequest) -> pb.TriageResponse:
        return await triage(self.peers, request)

    def MakePlan(self, request: pb.MakePlanRequest) -> AsyncIterator[pb.MakePlanResponse]:
        return make_plan(self.peers, request)

    async def Critique(self, request: pb.CritiqueRequest) -> pb.CritiqueResponse:
        return await critique(self.peers, request)


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator[QueryIntelligence]:
    yield QueryIntelligence(runtime.peers)
