"""Serving a servicer: a plain object with one async method for each RPC.

A method takes its request (or an async iterator of them) and returns or yields its replies. It
finds its caller in `ibid.rpc.context`, and fails by raising an `IbidError`.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any, TypeAlias

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from opentelemetry import propagate, trace

from ibid.errors import IbidError
from ibid.rpc.context import calling_as
from ibid.rpc.contract import exposure
from ibid.rpc.credentials import Gatekeeper
from ibid.rpc.status import to_status
from ibid.telemetry import note_failure

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"

_log = logging.getLogger(__name__)
_tracer = trace.get_tracer("ibid")


def handlers_for(
    service: ServiceDescriptor, servicer: object, gatekeeper: Gatekeeper
) -> grpc.GenericRpcHandler:
    handlers = {}
    for method in service.methods:
        if not hasattr(servicer, method.name):
            continue
        streams = (method.client_streaming, method.server_streaming)
        arity = "_".join("stream" if streaming else "unary" for streaming in streams)
        handlers[method.name] = getattr(grpc, f"{arity}_rpc_method_handler")(
            _handler(method, getattr(servicer, method.name), gatekeeper),
            request_deserializer=GetMessageClass(method.input_type).FromString,
            response_serializer=GetMessageClass(method.output_type).SerializeToString,
        )
    return grpc.method_handlers_generic_handler(service.full_name, handlers)


def _handler(
    method: MethodDescriptor, implementation: Callable[[Any], Any], gatekeeper: Gatekeeper
) -> Callable[[Any, Context], Awaitable[Any]]:
    name, access = f"{method.containing_service.full_name}/{method.name}", exposure(method).access

    async def answer(request: Any, context: Context, metadata: dict[str, str]) -> Any:
        left = context.time_remaining()
        deadline = None if left is None else time.monotonic() + left
        caller = await gatekeeper.admit(access, metadata, context.peer())
        with calling_as(replace(caller, deadline=deadline)):
            if not method.server_streaming:
                return await implementation(request)
            async with aclosing(implementation(request)) as replies:
                async for reply in replies:
                    await context.write(reply)
        return None

    async def handle(request: Any, context: Context) -> Any:
        sent = context.invocation_metadata() or ()
        metadata = {key: value for key, value in sent if isinstance(value, str)}
        with _tracer.start_as_current_span(
            name,
            propagate.extract(metadata),
            trace.SpanKind.SERVER,
            {"rpc.system": "grpc", "rpc.method": method.name},
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                return await answer(request, context, metadata)
            except Exception as failure:
                if context.cancelled():
                    return None
                error = _reportable(failure, name)
                note_failure(span, error.reason)
        if method.client_streaming:
            await _drain(request)
        return await context.abort(*to_status(error))

    return handle


async def _drain(requests: AsyncIterator[object]) -> None:
    """grpc.aio reports INTERNAL, not our status, to a client whose write meets the abort."""
    with suppress(TimeoutError):
        async with asyncio.timeout(10):
            async for _ in requests:
                pass


def _reportable(failure: Exception, method: str) -> IbidError:
    while isinstance(failure, ExceptionGroup):
        failure = failure.exceptions[0]
    if isinstance(failure, IbidError):
        return failure
    _log.error("%s failed", method, exc_info=failure)
    return IbidError(
        f"{method} met an unexpected {type(failure).__name__}.", "The server's log has the details."
    )
