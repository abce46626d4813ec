"""A host's answers to gRPC health checks."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any

from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

from ibid.errors import Unavailable

_PATIENCE_SECONDS = 1.5
_UP, _DOWN = HealthCheckResponse.SERVING, HealthCheckResponse.NOT_SERVING


class Health(health.aio.HealthServicer):
    """Readiness goes by a service's full name, or by none. `liveness` is always SERVING.

    A dependency, `database` or `shared-state`, is tried at the moment that it is asked about.
    """

    def __init__(
        self, services: Collection[str], dependencies: Mapping[str, Callable[[], Awaitable[None]]]
    ) -> None:
        super().__init__()
        self._names, self._dependencies = [health.OVERALL_HEALTH, *services], dependencies

    async def declare(self, *, ready: bool) -> None:
        await self.set("liveness", _UP)
        for name in self._names:
            await self.set(name, _UP if ready else _DOWN)

    async def Check(self, request: HealthCheckRequest, context: Any) -> HealthCheckResponse:
        if not (ping := self._dependencies.get(request.service)):
            return await super().Check(request, context)
        try:
            await asyncio.wait_for(ping(), _PATIENCE_SECONDS)
        except (Unavailable, TimeoutError):
            return HealthCheckResponse(status=_DOWN)
        return HealthCheckResponse(status=_UP)
