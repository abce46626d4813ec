"""A host's answers to gRPC health checks."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Any

from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

from ibid.errors import Unavailable

_PATIENCE_SECONDS = 1.5


class Health(health.aio.HealthServicer):
    """Readiness goes by a service's full name, or by none. `liveness` is always SERVING.

    A dependency, `database` or `shared-state`, is tried at the moment that it is asked about.
    """

    def __init__(
        self, services: Collection[str], dependencies: dict[str, Callable[[], Awaitable[None]]]
    ) -> None:
        super().__init__()
        self._names, self._dependencies = [health.OVERALL_HEALTH, *services], dependencies

    async def declare(self, *, ready: bool) -> None:
        await self.set("liveness", HealthCheckResponse.SERVING)
        for name in self._names:
            await self.set(name, _status(ready))

    async def Check(self, request: HealthCheckRequest, context: Any) -> HealthCheckResponse:
        if not (ping := self._dependencies.get(request.service)):
            return await super().Check(request, context)
        try:
            await asyncio.wait_for(ping(), _PATIENCE_SECONDS)
        except (Unavailable, TimeoutError):
            return HealthCheckResponse(status=_status(False))
        return HealthCheckResponse(status=_status(True))


def _status(well: bool) -> "HealthCheckResponse.ServingStatus.ValueType":
    return HealthCheckResponse.SERVING if well else HealthCheckResponse.NOT_SERVING
