"""A typed stub for each service, wherever it runs."""

from __future__ import annotations

from functools import cached_property
from typing import cast

import grpc

from ibid.errors import BadSetting
from ibid.home import service_token
from ibid.rpc.channels import ForwardingChannel
from ibid.rpc.contract import describe
from ibid.rpc.transport import connect
from ibid.settings import Settings
from ibid.v1 import (
    accounts_pb2_grpc,
    fact_check_pb2_grpc,
    file_parse_pb2_grpc,
    library_pb2_grpc,
    model_gateway_pb2_grpc,
    query_intelligence_pb2_grpc,
    research_pb2_grpc,
    retrieval_pb2_grpc,
    section_research_pb2_grpc,
    synthesis_pb2_grpc,
)


class Peers:
    def __init__(self, settings: Settings, addresses: dict[str, str]) -> None:
        self.addresses = addresses
        self._settings, self._token = settings, service_token(settings)
        self._channels: dict[str, grpc.aio.Channel] = {}

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close()

    def channel(self, service: str) -> grpc.aio.Channel:
        if not (address := self.addresses.get(service)):
            raise BadSetting(
                f"The {service} service is not in this process, and its address is not set.",
                f"Set IBID_PEERS__{service.upper()} to its host:port.",
            )
        if address not in self._channels:
            there = [describe(name) for name, at in self.addresses.items() if at == address]
            self._channels[address] = connect(address, there, self._settings)
        target = f"the {service} service at {address}"
        forwarding = ForwardingChannel(self._channels[address], target, self._token)
        return cast(grpc.aio.Channel, forwarding)

    @cached_property
    def orchestrator(self) -> research_pb2_grpc.ResearchServiceAsyncStub:
        return research_pb2_grpc.ResearchServiceStub(self.channel("orchestrator"))

    @cached_property
    def query_intelligence(self) -> query_intelligence_pb2_grpc.QueryIntelligenceServiceAsyncStub:
        return query_intelligence_pb2_grpc.QueryIntelligenceServiceStub(
            self.channel("query_intelligence")
        )

    @cached_property
    def section_research(self) -> section_research_pb2_grpc.SectionResearchServiceAsyncStub:
        return section_research_pb2_grpc.SectionResearchServiceStub(
            self.channel("section_research")
        )

    @cached_property
    def synthesis(self) -> synthesis_pb2_grpc.SynthesisServiceAsyncStub:
        return synthesis_pb2_grpc.SynthesisServiceStub(self.channel("synthesis"))

    @cached_property
    def fact_check(self) -> fact_check_pb2_grpc.FactCheckServiceAsyncStub:
        return fact_check_pb2_grpc.FactCheckServiceStub(self.channel("fact_check"))

    @cached_property
    def retrieval(self) -> retrieval_pb2_grpc.RetrievalServiceAsyncStub:
        return retrieval_pb2_grpc.RetrievalServiceStub(self.channel("retrieval"))

    @cached_property
    def library(self) -> library_pb2_grpc.LibraryServiceAsyncStub:
        return library_pb2_grpc.LibraryServiceStub(self.channel("library"))

    @cached_property
    def file_parse(self) -> file_parse_pb2_grpc.FileParseServiceAsyncStub:
        return file_parse_pb2_grpc.FileParseServiceStub(self.channel("file_parse"))

    @cached_property
    def model_gateway(self) -> model_gateway_pb2_grpc.ModelGatewayServiceAsyncStub:
        return model_gateway_pb2_grpc.ModelGatewayServiceStub(self.channel("model_gateway"))

    @cached_property
    def accounts(self) -> accounts_pb2_grpc.AccountsServiceAsyncStub:
        return accounts_pb2_grpc.AccountsServiceStub(self.channel("accounts"))
