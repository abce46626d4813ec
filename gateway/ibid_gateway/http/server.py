"""Running the HTTP door inside a process that has other work, and signal handlers of its own."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn

from ibid.rpc.peers import Peers
from ibid.settings import Settings
from ibid_gateway.http.app import make_app

_CLEAN_UP_SECONDS = 5


@asynccontextmanager
async def serve_http(
    settings: Settings, peers: Peers, sock: socket.socket, ready: asyncio.Future[None]
) -> AsyncIterator[None]:
    """Serves on a bound socket, and closes it. `/readyz` fails until `ready` is done."""
    config = uvicorn.Config(
        make_app(settings, peers, ready),
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        forwarded_allow_ips=[str(proxy) for proxy in settings.trusted_proxies],
        timeout_keep_alive=75,  # longer than proxies keep an idle connection, so they close first
        timeout_graceful_shutdown=int(settings.drain_seconds) + _CLEAN_UP_SECONDS,
    )
    config.load()
    # asyncio skips this on sockets from `create_server`, and each reply then waits 40 ms.
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # These are the steps of `Server.serve`, less its signal handlers.
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup([sock])
    ticking = asyncio.create_task(server.main_loop())
    try:
        yield
    finally:
        ticking.cancel()
        deadline = asyncio.get_running_loop().call_later(settings.drain_seconds, _hang_up, server)
        await server.shutdown([sock])
        deadline.cancel()


def _hang_up(server: uvicorn.Server) -> None:
    """A stream that is cut, not ended, tells its client to reconnect."""
    for connection in list(server.server_state.connections):
        connection.transport.abort()
