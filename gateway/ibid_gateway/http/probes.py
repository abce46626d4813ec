"""Whether the door is alive, and whether all that is behind it can take calls."""

import asyncio
from typing import Any

from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from starlette.responses import JSONResponse, Response

from ibid.errors import BadSetting, IbidError, Unavailable
from ibid.rpc.contract import describe
from ibid.rpc.peers import Peers
from ibid.services import SERVICES
from ibid_gateway.http.exchange import Endpoint, Exchange

_PATIENCE_SECONDS = 2


async def _alive(request: Exchange) -> Response:
    return JSONResponse({"status": "alive"})


async def _ready(request: Exchange) -> Response:
    if not request.ready.done():
        raise Unavailable("Ibid is loading its local models.", "Try again soon.", retry_after=1)
    if "local" in request.query_params:  # a pod's readiness must not hang on its neighbours
        return JSONResponse({"status": "ready"})
    peers = request.peers
    *services, database, shared = await asyncio.gather(
        *(
            _problem(peers, name, describe(name).full_name, f"{name} is not ready")
            for name in SERVICES
        ),
        _problem(peers, "orchestrator", "database", "the database does not answer"),
        _problem(peers, "orchestrator", "shared-state", "Redis does not answer"),
    )
    if down := "; ".join(dict.fromkeys(filter(None, [*services, database]))):
        raise Unavailable(f"Not ready: {down}.", "Check their logs, and their addresses.")
    return JSONResponse(
        {"status": "degraded", "problem": shared} if shared else {"status": "ready"}
    )


async def _problem(peers: Peers, service: str, subject: str, if_unwell: str) -> str:
    """Anyone may ask, so the answer names the service and never its address."""
    try:
        health: Any = HealthStub(peers.channel(service))
        answer = await health.Check(HealthCheckRequest(service=subject), timeout=_PATIENCE_SECONDS)
    except BadSetting:
        return f"{service} has no address"
    except IbidError:
        return f"{service} does not answer"
    return "" if answer.status == HealthCheckResponse.SERVING else if_unwell


ENDPOINTS = [
    Endpoint("GET", "/healthz", _alive, public=True),
    Endpoint("GET", "/readyz", _ready, public=True),
]
