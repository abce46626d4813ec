"""What `ibid serve` does."""

import asyncio
import os
import socket
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from functools import partial

from ibid.errors import BadSetting, IbidError, Unavailable, WrongState
from ibid.home import open_home
from ibid.rpc.context import OWNER, Caller, calling_as
from ibid.rpc.peers import Peers
from ibid.services import SERVICES
from ibid.settings import Settings
from ibid.telemetry import start_telemetry
from ibid.v1.accounts_pb2 import CreateSignInLinkRequest
from ibid_gateway.cli.downloads import fetch_models
from ibid_gateway.cli.folder_lock import visit
from ibid_gateway.cli.terminal import messages, results, say, warn
from ibid_services.host import Host, run_host

GATEWAY = "gateway"

_RETRY_SECONDS = 0.5


async def serve(settings: Settings, parts: list[str], bind: str, port: int, grpc_port: int) -> None:
    """Ends only by being cancelled."""
    services = [name for name in SERVICES if name in parts]
    start_telemetry(settings, f"ibid-{parts[0]}" if len(parts) == 1 else "ibid")
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listen(bind, port)) if GATEWAY in parts else None
        # Elsewhere the services fetch their models while they already answer probes.
        if messages.is_terminal and len(services) == len(SERVICES):
            await fetch_models(("reranker", "entailment", "embedder"))
        # A gateway alone serves no gRPC, so it leaves that port to the services.
        grpc_bind, grpc_port = (bind, grpc_port) if services else ("127.0.0.1", 0)
        start = partial(run_host, settings, services, bind=grpc_bind, port=grpc_port)
        if "orchestrator" in services and (not settings.database_url or _has_home(settings)):
            host = await _hold_folder(stack, settings, start)
        else:
            host = await stack.enter_async_context(start())
        if services:
            say(("gRPC     ", "dim"), host.address, to=results)
        if listener:
            from ibid_gateway.http import serve_http

            url = _url(listener)
            await stack.enter_async_context(serve_http(settings, host.peers, listener, host.ready))
            say(("HTTP     ", "dim"), url, to=results)
            if (
                settings.in_cluster and not results.is_terminal
            ):  # a cluster's logs have many readers
                say(("Sign in  ", "dim"), "with a link from `ibid users link`", to=results)
            else:
                await _print_sign_in_link(host.peers, url)
        await asyncio.Event().wait()


async def _hold_folder(
    stack: AsyncExitStack,
    settings: Settings,
    start: Callable[[], AbstractAsyncContextManager[Host]],
) -> Host:
    home, awaited = open_home(settings), None
    while True:
        async with AsyncExitStack() as attempt:
            arrived = await attempt.enter_async_context(
                visit(home, start, hold=True, one_shot=False)
            )
            if arrived.host:
                await stack.enter_async_context(attempt.pop_all())
                return arrived.host
        holder = arrived.holder
        assert holder
        if settings.database_url:  # PostgreSQL lets orchestrators work side by side
            return await stack.enter_async_context(start())
        if not holder.one_shot:
            raise WrongState(
                f"Process {holder.pid} already serves the data folder {home}.",
                "Stop it, or set IBID_HOME to another folder.",
            )
        if holder.pid != awaited:
            say(f"Waiting for another ibid command (process {holder.pid}) to finish with {home}.")
            awaited = holder.pid
        await asyncio.sleep(_RETRY_SECONDS)


def _has_home(settings: Settings) -> bool:
    """A replica in a cluster can do without."""
    try:
        return os.access(open_home(settings), os.W_OK)
    except BadSetting:
        return False


def _listen(bind: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in bind else socket.AF_INET
    try:
        return socket.create_server((bind, port), family=family, backlog=2048)
    except OSError as error:
        raise BadSetting(
            f"HTTP cannot listen on {bind}:{port}: {(error.strerror or '').partition(' (')[0]}.",
            "Choose another port with --port, or another address with --host.",
        ) from None


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def _print_sign_in_link(peers: Peers, url: str) -> None:
    while True:
        try:
            with calling_as(Caller(OWNER)):
                link = await peers.accounts.CreateSignInLink(CreateSignInLinkRequest())
        except Unavailable:  # in another process, accounts may start later
            await asyncio.sleep(_RETRY_SECONDS)
        except IbidError as error:
            return warn(f"No sign-in link could be made. {error}")
        else:
            address = (f"{url}/#sign-in={link.token}", "bold cyan")
            return say(("Sign in  ", "dim"), address, ("  (works once)", "dim"), to=results)
