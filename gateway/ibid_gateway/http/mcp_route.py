"""MCP over HTTP. Each request stands alone, so any replica can answer it."""

from functools import lru_cache
from typing import TYPE_CHECKING

from starlette.types import ASGIApp

from ibid.cpu import compute
from ibid.errors import Forbidden
from ibid.rpc.peers import Peers
from ibid_gateway.http.exchange import Endpoint, Exchange

if TYPE_CHECKING:
    from mcp.server import MCPServer


@lru_cache(maxsize=1)
def _server(peers: Peers) -> "MCPServer":
    # The SDK takes half a second to import, and most installations never need it.
    from ibid_gateway.mcp import make_server

    return make_server(peers)


async def _answer(request: Exchange) -> ASGIApp:
    origin = request.headers.get("origin")
    if origin is not None and origin not in request.settings.cors_origins:
        raise Forbidden("Pages of that site may not use MCP.", "Add it to IBID_CORS_ORIGINS.")
    server = await compute(_server, request.peers)
    from mcp.server.transport_security import TransportSecuritySettings

    # The SDK's own guard admits only loopback host names. The key and the check above replace it.
    server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        json_cancel_on_disconnect=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    # That made a new manager. Run within this request, its tasks act for this request's caller.
    manager = server.session_manager
    await request.clean_up.enter_async_context(manager.run())
    return manager.handle_request


ENDPOINTS = [Endpoint("POST", "/mcp", _answer)]
