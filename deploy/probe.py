"""Succeeds if the gRPC service at the given address is ready. Docker has no such probe built in."""

import sys
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

with grpc.insecure_channel(sys.argv[1], [("grpc.enable_http_proxy", 0)]) as channel:
    health: Any = HealthStub(channel)
    status = health.Check(HealthCheckRequest(), timeout=3).status
if status != HealthCheckResponse.SERVING:
    sys.exit(HealthCheckResponse.ServingStatus.Name(status))
