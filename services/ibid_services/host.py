"""Runs any subset of the services behind one gRPC port.

A service is a package whose `service.start(runtime)` is an async context manager that yields its
servicer.
"""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from ibid.errors import BadSetting
from ibid.rpc.contract import describe
from ibid.rpc.credentials import Gatekeeper
from ibid.rpc.handlers import handlers_for
from ibid.rpc.health import Health
from ibid.rpc.peers import Peers
from ibid.rpc.transport import REPLICA_OPTIONS, SERVER_OPTIONS
from ibid.runtime import Runtime
from ibid.services import SERVICES
from ibid.settings import Settings
from ibid.shared import open_shared_state
from ibid.storage.database import Database, database_url
from ibid.storage.migrations import migrate

_WATCHERS_SECONDS = 1


@dataclass(frozen=True)
class Host:
    address: str
    peers: Peers
    # Ends when every service here has its local models loaded, or knows that it cannot.
    ready: asyncio.Task[None]


@asynccontextmanager
async def run_host(
    settings: Settings,
    services: Collection[str] = SERVICES,
    *,
    bind: str = "127.0.0.1",
    port: int = 0,
    one_shot: bool = False,
) -> AsyncIterator[Host]:
    server = grpc.aio.server(
        options=SERVER_OPTIONS + (REPLICA_OPTIONS if settings.in_cluster else [])
    )
    address = _listen(server, settings, bind, port)
    peers = Peers(settings, settings.peers | dict.fromkeys(services, address))
    gatekeeper, shared = Gatekeeper(settings, peers), open_shared_state(settings)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(_release_port, server)
        stack.push_async_callback(shared.close)
        stack.push_async_callback(peers.close)
        runtimes = {}
        for name in services:
            database = await open_database(settings, name)
            stack.callback(database.close)
            runtimes[name] = runtime = Runtime(settings, peers, shared, database, one_shot)
            start = import_module(f"ibid_services.{name}.service").start
            servicer = await stack.enter_async_context(start(runtime))
            stack.push_async_callback(runtime.stop_background_work)
            server.add_generic_rpc_handlers([handlers_for(describe(name), servicer, gatekeeper)])
        statuses = _add_health_and_reflection(server, runtimes)
        await statuses.declare(ready=False)
        await server.start()
        stack.push_async_callback(_drain, server, statuses, runtimes, settings.drain_seconds)
        ready = asyncio.create_task(_become_ready(statuses, runtimes))
        stack.callback(ready.cancel)
        yield Host(address, peers, ready)


async def _release_port(server: grpc.aio.Server) -> None:
    """A server that is bound, but never started and stopped, aborts the interpreter at exit."""
    with suppress(grpc.aio.UsageError):
        await server.start()
    await server.stop(None)


async def open_database(settings: Settings, service: str) -> Database:
    database = Database(database_url(settings, service))
    if (revisions := Path(__file__).parent / service / "migrations").is_dir():
        await database.write(migrate, service, revisions)
    return database


def _listen(server: grpc.aio.Server, settings: Settings, bind: str, port: int) -> str:
    """Returns the address at which this process reaches itself."""
    host = f"[{bind}]" if ":" in bind else bind
    try:
        if settings.tls_certificate and settings.tls_key:
            pair = (settings.tls_key.read_bytes(), settings.tls_certificate.read_bytes())
            port = server.add_secure_port(f"{host}:{port}", grpc.ssl_server_credentials([pair]))
        else:
            port = server.add_insecure_port(f"{host}:{port}")
    except RuntimeError:
        raise BadSetting(
            f"gRPC cannot listen on {host}:{port}; the port is probably in use.",
            "Choose another with --grpc-port.",
        ) from None
    return f"{'127.0.0.1' if bind in ('0.0.0.0', '::') else host}:{port}"


def _add_health_and_reflection(server: grpc.aio.Server, runtimes: dict[str, Runtime]) -> Health:
    names = [describe(service).full_name for service in runtimes]
    any_one = next(iter(runtimes.values()), None)
    pings = any_one and {"database": any_one.database.ping, "shared-state": any_one.shared.ping}
    statuses = Health(names, pings or {})
    health_pb2_grpc.add_HealthServicer_to_server(statuses, server)
    reflection.enable_server_reflection(
        [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    return statuses


async def _become_ready(statuses: Health, runtimes: dict[str, Runtime]) -> None:
    for runtime in runtimes.values():
        await runtime.warmed_up()
    await statuses.declare(ready=True)


async def _drain(
    server: grpc.aio.Server, statuses: Health, runtimes: dict[str, Runtime], seconds: float
) -> None:
    await statuses.declare(ready=False)
    if orchestrator := runtimes.get("orchestrator"):
        # Its runs go first, while the services that they call still work. What is left after
        # that is watchers, which take up their streams elsewhere.
        await orchestrator.stop_background_work()
        seconds = _WATCHERS_SECONDS
    await server.stop(seconds)
