"""What crosses a hop, shown on a relay of two real servers."""

import asyncio
from contextlib import asynccontextmanager

import grpc
import pytest

from ibid.errors import IbidError, RateLimited, TimedOut, Unauthenticated, Unavailable
from ibid.rpc.context import Caller, calling_as, current_user, seconds_left
from ibid.rpc.contract import describe
from ibid.rpc.credentials import Gatekeeper
from ibid.rpc.handlers import handlers_for
from ibid.rpc.peers import Peers
from ibid.v1.model_gateway_pb2 import GenerateRequest, GenerateResponse
from ibid.v1.options_pb2 import Exposure
from tests.stack import as_user, free_port, settings_for


class Far:
    def __init__(self):
        self.closed = asyncio.Event()

    async def Generate(self, request):
        if request.prompt == "refuse":
            raise RateLimited("Zu viele.", "Wait.", retry_after=1.5)
        if request.prompt == "break":
            raise KeyError("a secret")
        try:
            yield GenerateResponse(text=f"{current_user()} {seconds_left()}")
            await asyncio.Event().wait()
        finally:
            self.closed.set()


class Relay:
    def __init__(self, peers):
        self.Generate = peers.model_gateway.Generate


@asynccontextmanager
async def served(settings, servicer):
    server = grpc.aio.server()
    peers = Peers(
        settings, {"model_gateway": f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"}
    )
    gatekeeper = Gatekeeper(settings, peers)
    server.add_generic_rpc_handlers([handlers_for(describe("model_gateway"), servicer, gatekeeper)])
    await server.start()
    yield peers
    await peers.close()
    await server.stop(None)


@pytest.fixture
async def relay(tmp_path):
    settings, far = settings_for(tmp_path), Far()
    async with served(settings, far) as inner, served(settings, Relay(inner)) as outer:
        yield (
            far,
            lambda prompt="", **options: outer.model_gateway.Generate(
                GenerateRequest(prompt=prompt), **options
            ),
        )


async def test_the_caller_and_the_deadline_cross_and_hanging_up_stops_the_far_end(relay):
    far, generate = relay
    with as_user("ada"):
        replies = generate(timeout=100)
        first = await anext(replies)
        await replies.aclose()

    await far.closed.wait()
    user, seconds = first.text.split()
    assert user == "ada" and 50 < float(seconds) < 105


async def test_a_deadline_that_passes_is_named(relay):
    with as_user(), pytest.raises(TimedOut):
        _ = [reply async for reply in relay[1](timeout=0.2)]


async def test_an_error_keeps_its_kind_its_words_and_its_wait(relay):
    with as_user(), pytest.raises(RateLimited, match=r"^Zu viele\. Wait\.$") as refusal:
        await anext(relay[1]("refuse"))

    assert refusal.value.retry_after == 1.5


async def test_an_unexpected_failure_keeps_its_details_to_the_log(relay):
    with as_user(), pytest.raises(IbidError, match="unexpected KeyError") as failure:
        await anext(relay[1]("break"))

    assert "secret" not in str(failure.value)


async def test_a_door_cannot_reach_an_internal_method(relay):
    with calling_as(Caller(credential="any key")), pytest.raises(Unauthenticated):
        await anext(relay[1]())


async def test_a_service_that_is_down_is_named(tmp_path):
    peers = Peers(settings_for(tmp_path), {"model_gateway": f"127.0.0.1:{free_port()}"})

    with as_user(), pytest.raises(Unavailable, match="the model_gateway service at 127"):
        await anext(peers.model_gateway.Generate(GenerateRequest()))
    await peers.close()


@pytest.mark.parametrize(
    ("peer", "forwarded", "origin"),
    [
        ("10.1.0.1", "192.0.2.9, 198.51.100.7, 10.1.0.2", "198.51.100.7"),
        ("10.1.0.1", "not an address", "10.1.0.1"),
        ("10.1.0.1", "", "10.1.0.1"),
        ("203.0.113.5", "198.51.100.7", "203.0.113.5"),
    ],
)
async def test_a_forwarded_address_counts_only_from_a_trusted_proxy(
    tmp_path, peer, forwarded, origin
):
    settings = settings_for(tmp_path, IBID_TRUSTED_PROXIES="10.1.0.0/16")
    gatekeeper, metadata = Gatekeeper(settings, Peers(settings, {})), {"x-forwarded-for": forwarded}
    assert (
        await gatekeeper.admit(Exposure.ANYONE, metadata, f"ipv4:{peer}:5000")
    ).address == origin
