"""How connections are made and kept: balancing over replicas, retries, and noticing the dead."""

import json
from typing import TYPE_CHECKING

import grpc

if TYPE_CHECKING:  # the client imports this module, and has no time to import pydantic
    from google.protobuf.descriptor import ServiceDescriptor

    from ibid.settings import Settings

_MESSAGE_LIMITS = [
    ("grpc.max_receive_message_length", 64 << 20),
    ("grpc.max_send_message_length", 64 << 20),
]
SERVER_OPTIONS = [
    *_MESSAGE_LIMITS,
    ("grpc.so_reuseport", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
    # By default a call that a busy event loop has not taken up in 30 s is cancelled.
    ("grpc.server_max_unrequested_time_in_server", 600),
]
# A client looks a name up again only when a connection ends, so this is how it finds new
# replicas. Calls in flight are left to finish.
REPLICA_OPTIONS = [("grpc.max_connection_age_ms", 60_000)]

CLIENT_OPTIONS = [
    *_MESSAGE_LIMITS,
    ("grpc.enable_http_proxy", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
]
# A replica whose machine is lost closes no socket; it only stops answering pings.
_PINGS = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 15_000),
    ("grpc.http2.max_pings_without_data", 0),
]
_RETRIES = {
    "maxAttempts": 4,
    "initialBackoff": "0.05s",
    "maxBackoff": "0.5s",
    "backoffMultiplier": 3,
    "retryableStatusCodes": ["UNAVAILABLE"],
}


def connect(
    address: str, services: "list[ServiceDescriptor]", settings: "Settings"
) -> grpc.aio.Channel:
    options = [*CLIENT_OPTIONS, *_PINGS, service_config(services)]
    if not (settings.tls_certificate or settings.tls_ca):
        return grpc.aio.insecure_channel(address, options)
    roots = settings.tls_ca.read_bytes() if settings.tls_ca else None
    return grpc.aio.secure_channel(address, grpc.ssl_channel_credentials(roots), options)


def service_config(services: "list[ServiceDescriptor]") -> tuple[str, str]:
    """A method is retried on another replica if its proto says that this is safe."""
    safe = [
        {"service": service.full_name, "method": method.name}
        for service in services
        for method in service.methods
        if method.GetOptions().idempotency_level
    ]
    config = {
        "loadBalancingConfig": [{"round_robin": {}}],
        "methodConfig": [{"name": safe, "retryPolicy": _RETRIES}] if safe else [],
    }
    return "grpc.service_config", json.dumps(config)
