"""Calling another service, with the caller, deadline, trace, status and cancellation carried."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import partial, partialmethod
from typing import Any

import grpc
from opentelemetry import propagate, trace

from ibid.rpc.context import current_caller, seconds_left
from ibid.rpc.status import from_status

_tracer = trace.get_tracer("ibid")


class ForwardingChannel:
    """Stands in for a channel when a stub is made.

    The stub's methods then return a coroutine, or an async generator for a stream of replies.
    They raise `IbidError`, and cancel the call when the caller stops waiting for it.
    """

    def __init__(self, channel: grpc.aio.Channel, target: str, token: str) -> None:
        self._channel, self._target, self._token = channel, target, token

    def _method(self, arity: str, path: str, **codecs: Any) -> Callable[..., Any]:
        invoke = getattr(self._channel, arity)(path, **codecs)
        return partial(self._stream if arity.endswith("stream") else self._unary, path, invoke)

    unary_unary = partialmethod(_method, "unary_unary")
    unary_stream = partialmethod(_method, "unary_stream")
    stream_unary = partialmethod(_method, "stream_unary")
    stream_stream = partialmethod(_method, "stream_stream")

    async def _unary(self, *args: Any, timeout: float | None = None) -> Any:
        with self._call(*args, timeout=timeout) as call:
            return await call

    async def _stream(self, *args: Any, timeout: float | None = None) -> AsyncIterator[Any]:
        with self._call(*args, timeout=timeout) as call:
            async for reply in call:
                yield reply

    @contextmanager
    def _call(
        self, path: str, invoke: Callable[..., Any], request: Any, *, timeout: float | None
    ) -> Iterator[Any]:
        # The span is never made current: a generator's body runs in its consumer's context.
        span = _tracer.start_span(path[1:], kind=trace.SpanKind.CLIENT)
        limits = [limit for limit in (timeout, seconds_left()) if limit is not None]
        call = invoke(request, timeout=min(limits, default=None), metadata=self._metadata(span))
        try:
            yield call
        except grpc.RpcError as failure:
            error = from_status(failure, self._target)
            span.set_status(trace.StatusCode.ERROR, error.reason)
            raise error from None
        finally:
            call.cancel()
            span.end()

    def _metadata(self, span: trace.Span) -> tuple[tuple[str, str], ...]:
        caller = current_caller()
        metadata = {"ibid-service-token": self._token, "ibid-address": caller.address}
        if caller.user:
            metadata["ibid-user"] = caller.user
        elif caller.credential.isascii() and caller.credential.isprintable():
            metadata["authorization"] = f"Bearer {caller.credential}"
        propagate.inject(metadata, trace.set_span_in_context(span))
        return tuple(metadata.items())
