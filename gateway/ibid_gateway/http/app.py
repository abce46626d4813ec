"""Every route, and what wraps them all."""

import asyncio

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware

from ibid.rpc.peers import Peers
from ibid.settings import Settings
from ibid_gateway.http import browser_app, probes, rpc_routes
from ibid_gateway.http.exchange import Door, routes_for
from ibid_gateway.http.headers import SafeHeaders


def make_app(settings: Settings, peers: Peers, ready: asyncio.Future[None]) -> Starlette:
    endpoints = [*rpc_routes.endpoints(), *probes.ENDPOINTS]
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
