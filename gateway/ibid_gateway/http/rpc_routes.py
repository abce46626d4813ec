"""A route for each RPC that has one: JSON in and out, or an upload, a download or a stream."""

from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any
from urllib.parse import quote

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from sse_starlette import ServerSentEvent
from starlette.responses import JSONResponse, Response

from ibid.v1.accounts_pb2 import DeleteSessionRequest, Session
from ibid.v1.research_pb2 import GetRunRequest, WatchRunRequest
from ibid.v1.synthesis_pb2 import Export
from ibid_gateway.http.bodies import (
    JSON_MEGABYTES,
    convert,
    file_chunks,
    json_object,
    read_body,
    read_files,
)
from ibid_gateway.http.credentials import is_from_our_page, set_cookie
from ibid_gateway.http.exchange import Endpoint, Exchange
from ibid_gateway.http.failures import error_body
from ibid_gateway.http.operations import MOST_FILES, Operation, operations
from ibid_gateway.http.proto_json import from_json, to_json
from ibid_gateway.http.streams import event, event_stream
from ibid_gateway.watching import watch


def endpoints() -> list[Endpoint]:
    return [
        Endpoint(each.verb, each.path, partial(_forward, each), each.public)
        for each in operations()
    ]


async def _forward(operation: Operation, request: Exchange) -> Response:
    call = getattr(getattr(request.peers, operation.service), operation.method.name)
    if operation.is_upload:
        return await _upload(operation, request, call)
    if operation.is_event_stream:
        return await _watch(request)
    message = await _message(operation, request)
    reply = await request.unless_dropped(call(message))
    if operation.is_download:
        return _download(reply)
    if is_from_our_page(request) and isinstance(reply, Session):
        # The token goes where the page's scripts cannot read it.
        response = JSONResponse(to_json(reply) | {"token": ""})
        set_cookie(request, response, reply)
        return response
    response = await _json_response(reply, operation.status)
    if is_from_our_page(request) and message == DeleteSessionRequest(id="current"):
        set_cookie(request, response, Session())
    return response


async def _message(operation: Operation, request: Exchange) -> Message:
    kind = operation.method.input_type
    if not operation.has_body:
        return from_json(kind, {**request.query_params, **request.path_params})
    body = await read_body(request, 1 if operation.public else JSON_MEGABYTES)
    return await convert(
        len(body), lambda: from_json(kind, {**json_object(body), **request.path_params})
    )


async def _json_response(reply: Message, status: int = 200) -> JSONResponse:
    return await convert(reply.ByteSize(), lambda: JSONResponse(to_json(reply), status))


async def _upload(operation: Operation, request: Exchange, call: Callable[..., Any]) -> Response:
    files = await read_files(request, MOST_FILES if operation.takes_many_files else 1)
    chunk: Any = GetMessageClass(operation.method.input_type)

    async def messages() -> AsyncIterator[Message]:
        async for name, data in file_chunks(files):
            yield chunk(file_name=name, data=data, **request.path_params)

    async def collect() -> list[Message]:
        return [reply async for reply in call(messages())]

    replies = await request.unless_dropped(collect())
    if operation.takes_many_files:
        return JSONResponse({"documents": [to_json(reply) for reply in replies]})
    whole, *rest = replies
    for reply in rest:
        whole.MergeFrom(reply)
    return await _json_response(whole)


async def _watch(request: Exchange) -> Response:
    fields = {**request.query_params, **request.path_params}
    if last_seen := request.headers.get("last-event-id"):
        fields["after_sequence"] = last_seen
    asked: Any = from_json(WatchRunRequest.DESCRIPTOR, fields)
    # The next event may be long in coming, and a refusal must be known before the status is sent.
    await request.peers.orchestrator.GetRun(GetRunRequest(id=asked.id))
    log = watch(request.peers, asked.id, asked.after_sequence)
    request.clean_up.push_async_callback(log.aclose)

    async def events() -> AsyncIterator[ServerSentEvent]:
        async for entry in log:
            if name := entry.WhichOneof("kind"):
                data = await convert(entry.ByteSize(), partial(to_json, getattr(entry, name)))
                yield event(name, data, entry.sequence)

    return event_stream(events(), lambda error: event("error", error_body(error)))


def _download(export: Export) -> Response:
    name = quote(export.file_name, safe="")
    disposition = f"attachment; filename=\"{name}\"; filename*=UTF-8''{name}"
    return Response(
        export.content, headers={"Content-Disposition": disposition}, media_type=export.media_type
    )
