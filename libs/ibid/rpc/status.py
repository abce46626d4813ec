"""Errors as gRPC statuses with rich details, and back again."""

from datetime import timedelta
from typing import Any

import grpc
from google.protobuf.duration_pb2 import Duration
from google.rpc import error_details_pb2 as details
from google.rpc import status_pb2

from ibid import errors

Trailers = tuple[tuple[str, bytes], ...]

_DETAILS = "grpc-status-details-bin"
_LONGEST_MESSAGE = 600  # trailers stop at 8 kB, and hold the message twice, percent-encoded once
_PLAIN: dict[grpc.StatusCode, type[errors.IbidError]] = {
    grpc.StatusCode.UNAVAILABLE: errors.Unavailable,
    grpc.StatusCode.CANCELLED: errors.Unavailable,
    grpc.StatusCode.UNIMPLEMENTED: errors.Unavailable,
    grpc.StatusCode.DEADLINE_EXCEEDED: errors.TimedOut,
    grpc.StatusCode.RESOURCE_EXHAUSTED: errors.TooLarge,
}


def to_status(error: errors.IbidError) -> tuple[grpc.StatusCode, str, Trailers]:
    code, message = grpc.StatusCode[error.grpc_status], str(error)[:_LONGEST_MESSAGE]
    status = status_pb2.Status(code=code.value[0], message=message)
    status.details.add().Pack(details.ErrorInfo(reason=error.reason, domain="ibid"))
    if error.retry_after:
        delay = Duration()
        delay.FromTimedelta(timedelta(seconds=error.retry_after))
        status.details.add().Pack(details.RetryInfo(retry_delay=delay))
    return code, message, ((_DETAILS, status.SerializeToString()),)


def from_status(failure: grpc.RpcError, target: str) -> errors.IbidError:
    """`target` names what was called, for failures that never reached it."""
    trailers: Any = failure.trailing_metadata() or ()
    for key, value in trailers:
        if key == _DETAILS:
            status = status_pb2.Status.FromString(value)
            info, retry = details.ErrorInfo(), details.RetryInfo()
            for detail in status.details:
                _ = detail.Unpack(info) or detail.Unpack(retry)
            wait = retry.retry_delay.ToTimedelta().total_seconds()
            return errors.IbidError.named(info.reason)(status.message, retry_after=wait)
    kind = _PLAIN.get(failure.code(), errors.IbidError)
    return kind(
        f"The call to {target} failed: {(failure.details() or failure.code().name).rstrip('.')}.",
        "Check that it is running and that its address is right.",
    )
