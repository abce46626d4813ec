"""One request and its reply: the caller, the trace, the limits, errors and cleaning up."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TypeVar

from opentelemetry import propagate, trace
from starlette.requests import ClientDisconnect, Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ibid.errors import TooLarge
from ibid.rpc.context import Caller, calling_as
from ibid.rpc.peers import Peers
from ibid.settings import Settings
from ibid.v1.accounts_pb2 import GetMeRequest
from ibid_gateway.http.credentials import credential_of
from ibid_gateway.http.failures import (
    ErrorShape,
    WrongMethod,
    error_body,
    error_response,
    reportable,
)

T = TypeVar("T")

_tracer = trace.get_tracer("ibid")


@dataclass(frozen=True)
class Door:
    settings: Settings
    peers: Peers
    ready: asyncio.Future[None]


class Exchange(Request):
    """A request, with what its handler works with."""

    def __init__(self, scope: Scope, receive: Receive, door: Door) -> None:
        super().__init__(scope, receive)
        self.settings, self.peers, self.ready = door.settings, door.peers, door.ready
        # Unwound once the reply has been sent, or the client has gone.
        self.clean_up = AsyncExitStack()

    async def chunks(self, megabytes: int) -> AsyncGenerator[bytes, None]:
        too_large = TooLarge(f"The request is larger than {megabytes} MB.", "Send less at a time.")
        if int(self.headers.get("content-length", 0)) > megabytes << 20:
            raise too_large
        size = 0
        async for chunk in self.stream():
            if (size := size + len(chunk)) > megabytes << 20:
                raise too_large
            yield chunk

    async def unless_dropped(self, work: Awaitable[T]) -> T:
        """Cancels the work if the client goes away. Call it once the body has been read."""
        working, dropped = asyncio.ensure_future(work), asyncio.create_task(self._dropped())
        try:
            await asyncio.wait([working, dropped], return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                raise ClientDisconnect
            return working.result()
        finally:
            working.cancel()
            dropped.cancel()

    async def _dropped(self) -> None:
        while (await self.receive())["type"] != "http.disconnect":
            pass


@dataclass(frozen=True)
class Endpoint:
    verb: str
    path: str
    handle: Callable[[Exchange], Awaitable[ASGIApp]]
    public: bool = False
    error_shape: ErrorShape = error_body


def routes_for(endpoints: Iterable[Endpoint], door: Door) -> list[Route]:
    paths: defaultdict[str, dict[str, Endpoint]] = defaultdict(dict)
    for endpoint in endpoints:
        paths[endpoint.path][endpoint.verb] = endpoint
    return [Route(path, _Resource(verbs, door)) for path, verbs in paths.items()]


@dataclass(frozen=True)
class _Resource:
    verbs: dict[str, Endpoint]
    door: Door

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Exchange(scope, receive, self.door)
        if not (endpoint := self.verbs.get("GET" if request.method == "HEAD" else request.method)):
            allowed = ", ".join(self.verbs)
            refusal = error_response(
                WrongMethod(f"This path does not take {request.method}.", f"Use {allowed}.")
            )
            refusal.headers["Allow"] = allowed
            return await refusal(scope, receive, send)
        with _tracer.start_as_current_span(
            f"{endpoint.verb} {endpoint.path}",
            propagate.extract(request.headers),
            trace.SpanKind.SERVER,
            {"http.request.method": endpoint.verb, "http.route": endpoint.path},
            record_exception=False,
        ):
            async with request.clean_up:
                if reply := await _reply(endpoint, request):
                    await reply(scope, receive, send)
        return None


async def _reply(endpoint: Endpoint, request: Exchange) -> ASGIApp | None:
    try:
        credential = "" if endpoint.public else credential_of(request)
        caller = Caller(credential=credential, address=_address(request))
        request.clean_up.enter_context(calling_as(caller))
        if not endpoint.public and endpoint.verb in ("POST", "PUT"):
            # The service will check the credential too, but a stranger's body is never read.
            await request.peers.accounts.GetMe(GetMeRequest())
        return await endpoint.handle(request)
    except ClientDisconnect:
        return None
    except Exception as failure:
        error = reportable(failure)
        trace.get_current_span().set_attribute("error.type", error.reason)
        if error.http_status >= 500:
            trace.get_current_span().set_status(trace.StatusCode.ERROR, error.reason)
        return error_response(error, endpoint.error_shape)


def _address(request: Request) -> str:
    """A proxy may forward any text as the address, and gRPC metadata is ASCII."""
    return request.client.host.encode("unicode_escape").decode()[:64] if request.client else ""
