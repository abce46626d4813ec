"""Every route, and what wraps them all."""

import asyncio

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware

from ibid.rpc.peers import Peers
from ibid.settings import Settings
from ibid_gateway.http import browser_app, mcp_route, probes, rpc_routes
from ibid_gateway.http.chat import routes as chat
from ibid_gateway.http.exchange import Door, routes_for
from ibid_gateway.http.headers import SafeHeaders
from ibid_gateway.http.one_call import routes as one_call
from ibid_gateway.http.reference import routes as reference


def make_app(settings: Settings, peers: Peers, ready: asyncio.Future[None]) -> Starlette:
    others = (one_call, chat, mcp_route, reference, probes)
    endpoints = [*rpc_routes.endpoints(), *(each for door in others for each in door.ENDPOINTS)]
    # Other sites may send a key but never the cookie, which is what makes the CSRF header proof.
    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.cors_origins,
        allow_methods=["*"],
        allow_headers=["*"],
        allow_credentials=False,
        expose_headers=["Retry-After", "Content-Disposition"],
    )
    app = Starlette(
        routes=routes_for(endpoints, Door(settings, peers, ready)),
        middleware=[Middleware(SafeHeaders), cors, Middleware(GZipMiddleware, compresslevel=5)],
    )
    app.router.redirect_slashes = False
    app.router.default = browser_app.BrowserApp(settings)
    return app
