"""The model gateway's gRPC face."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager

from google.protobuf.empty_pb2 import Empty

from ibid.rpc.context import current_user
from ibid.runtime import Runtime
from ibid.v1 import model_gateway_pb2 as pb
from ibid.v1.probe_pb2 import Probes
from ibid_services.model_gateway import ledger, probes
from ibid_services.model_gateway.clients import Clients
from ibid_services.model_gateway.experience import Experience
from ibid_services.model_gateway.generation import generate
from ibid_services.model_gateway.health import Health
from ibid_services.model_gateway.race import Gateway
from ibid_services.model_gateway.routing import Router


class ModelGateway:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._database = gateway, gateway.runtime.database

    def Generate(self, request: pb.GenerateRequest) -> AsyncGenerator[pb.GenerateResponse]:
        return generate(self._gateway, request)

    async def GetRouting(self, request: pb.GetRoutingRequest) -> pb.Routing:
        router = self._gateway.router
        routing = pb.Routing(models=router.known())
        for role in router.roles:
            if chain := router.chain(role, request.spending):
                routing.chains.add(role=role, models=[model.name for model in chain])
        described = (
            probes.describe(self._gateway, provider, request.list_offered)
            for provider in router.enabled.values()
        )
        routing.providers.extend(await asyncio.gather(*described))
        return routing

    async def ProbeModels(self, request: pb.ProbeModelsRequest) -> Probes:
        return Probes(probes=await probes.probe_all(self._gateway))

    async def GetLedger(self, request: pb.GetLedgerRequest) -> pb.Ledger:
        attempts = await self._database.read(ledger.attempts_of, current_user(), request.run_id)
        return pb.Ledger(attempts=attempts)

    async def DeleteLedger(self, request: pb.DeleteLedgerRequest) -> Empty:
        await self._database.write(ledger.forget, current_user(), request.run_id)
        return Empty()


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator[ModelGateway]:
    router, clients = Router(runtime.settings), Clients()
    if not runtime.one_shot:
        for provider in router.enabled.values():
            runtime.warm_up(clients.of(provider))
    try:
        yield ModelGateway(Gateway(runtime, router, clients, Health(runtime.shared), Experience()))
    finally:
        await clients.close()
