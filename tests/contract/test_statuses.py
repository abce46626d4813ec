"""What a caller in any language sees, with the real handlers driven by grpcio-testing."""

import asyncio
from functools import partial
from types import SimpleNamespace

import grpc
import grpc_testing
import pytest
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2, status_pb2

from ibid.rpc.contract import describe, exposure
from ibid.rpc.credentials import Gatekeeper
from ibid.rpc.handlers import handlers_for
from ibid.runtime import Runtime
from ibid.services import SERVICES
from ibid.shared import open_shared_state
from ibid.v1.accounts_pb2 import CreateApiKeyRequest, CreateUserRequest
from ibid.v1.options_pb2 import Exposure
from ibid_services.host import open_database
from ibid_services.library.service import start as start_library
from tests.stack import OWNER_KEY, as_user, running, settings_for

LIBRARY = describe("library").methods_by_name
METHODS = [method for name in SERVICES for method in describe(name).methods]


class AsAsync:
    """grpcio-testing's context is synchronous, and has no peer."""

    def __init__(self, context):
        self._context = context
        self.time_remaining = context.time_remaining
        self.invocation_metadata = context.invocation_metadata

    def peer(self):
        return "ipv4:127.0.0.1:1"

    def cancelled(self):
        return False

    async def abort(self, code, details, trailers):
        self._context.set_trailing_metadata(trailers)
        self._context.set_code(code)
        self._context.set_details(details)


class Unreachable:
    """Stands for a servicer in calls that the gate must turn away."""

    def __getattr__(self, name):
        return None


async def invoke(gatekeeper, servicer, method, key, **fields):
    """Returns the reply, the status code and the reason in the rich details."""
    loop, service = asyncio.get_running_loop(), method.containing_service
    details = SimpleNamespace(method=f"/{service.full_name}/{method.name}")
    handler = handlers_for(service, servicer, gatekeeper).service(details)
    behave = handler.unary_unary or handler.unary_stream or handler.stream_stream

    async def alone(request):
        yield request

    def blocking(request, context):
        request = alone(request) if method.client_streaming else request
        return asyncio.run_coroutine_threadsafe(behave(request, AsAsync(context)), loop).result()

    servicers = {service: SimpleNamespace(**{method.name: blocking})}
    server = grpc_testing.server_from_dictionary(servicers, grpc_testing.strict_real_time())
    metadata = [("authorization", f"Bearer {key}")] if key else []
    request = GetMessageClass(method.input_type)(**fields)
    call = server.invoke_unary_unary(method, metadata, request, None)
    reply, trailers, code, _ = await asyncio.to_thread(call.termination)
    info = error_details_pb2.ErrorInfo()
    if code != grpc.StatusCode.OK:
        status = status_pb2.Status.FromString(dict(trailers)["grpc-status-details-bin"])
        assert status.details[0].Unpack(info)
        assert (status.code, info.domain) == (code.value[0], "ibid")
    return SimpleNamespace(reply=reply, status=(code.name, info.reason))


@pytest.fixture(scope="module")
async def installation(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    async with running(home, ["accounts"]) as host:
        with as_user():
            user = await host.peers.accounts.CreateUser(CreateUserRequest(email="ada@example.org"))
            key = await host.peers.accounts.CreateApiKey(
                CreateApiKeyRequest(name="k", user=user.id)
            )
        settings = settings_for(home)
        call = partial(invoke, Gatekeeper(settings, host.peers))
        yield SimpleNamespace(settings=settings, peers=host.peers, call=call, user_key=key.secret)


@pytest.fixture(scope="module")
async def library(installation):
    settings = installation.settings
    database, shared = await open_database(settings, "library"), open_shared_state(settings)
    runtime = Runtime(settings, installation.peers, shared, database, one_shot=True)
    async with start_library(runtime) as servicer:
        yield lambda method, key=OWNER_KEY, **fields: installation.call(
            servicer, LIBRARY[method], key, **fields
        )
        await runtime.stop_background_work()
    await shared.close()
    database.close()


@pytest.mark.parametrize(
    "method",
    [method for method in METHODS if exposure(method).access != Exposure.ANYONE],
    ids=lambda method: method.full_name,
)
async def test_a_method_turns_away_every_lesser_credential(installation, method):
    unknown, forbidden = ("UNAUTHENTICATED",) * 2, ("PERMISSION_DENIED", "FORBIDDEN")
    lesser = {"": unknown, "a-key-that-nobody-made": unknown}
    if exposure(method).access == Exposure.OWNER:
        lesser[installation.user_key] = forbidden
    elif exposure(method).access == Exposure.ACCESS_UNSPECIFIED:
        lesser[OWNER_KEY] = unknown
    for key, status in lesser.items():
        assert (await installation.call(Unreachable(), method, key)).status == status


async def test_a_resource_is_its_owners_alone_until_it_is_deleted(installation, library):
    made, absent = (await library("CreateWorkspace", name="mine")).reply, ("NOT_FOUND",) * 2
    assert (await library("GetWorkspace", id=made.id)).reply.name == "mine"
    assert (await library("CreateWorkspace", name="mine")).status == ("ALREADY_EXISTS",) * 2
    assert (await library("GetWorkspace", installation.user_key, id=made.id)).status == absent
    assert (await library("DeleteWorkspace", id=made.id)).status == ("OK", "")
    assert (await library("GetWorkspace", id=made.id)).status == absent


async def test_pages_join_up_and_the_last_has_no_token(installation, library):
    for name in "abc":
        await library("CreateWorkspace", installation.user_key, name=name)
    page = partial(library, "ListWorkspaces", installation.user_key, page_size=2)
    first = (await page()).reply
    last = (await page(page_token=first.next_page_token)).reply
    assert [workspace.name for workspace in (*first.workspaces, *last.workspaces)] == list("abc")
    assert not last.next_page_token


@pytest.mark.parametrize(
    ("name", "fields"), [("CreateWorkspace", {}), ("ListWorkspaces", {"page_size": -1})]
)
async def test_a_wrong_field_is_an_invalid_argument(library, name, fields):
    assert (await library(name, **fields)).status == ("INVALID_ARGUMENT", "INVALID_INPUT")
