"""`/v1/chat/completions` and `/v1/models`."""

from collections.abc import AsyncIterator

from sse_starlette import ServerSentEvent
from starlette.responses import JSONResponse, Response

from ibid.errors import IbidError
from ibid.v1.accounts_pb2 import GetMeRequest
from ibid.v1.run_pb2 import Run
from ibid_gateway.http.attended import AttendedRun, start_attended
from ibid_gateway.http.bodies import read_model
from ibid_gateway.http.chat.reply import Reply
from ibid_gateway.http.chat.request import MODELS, ChatRequest, depth_of, files_of, run_for
from ibid_gateway.http.exchange import Endpoint, Exchange
from ibid_gateway.http.failures import Json, error_body, error_response
from ibid_gateway.http.streams import event, event_stream


async def _complete(request: Exchange) -> Response:
    chat = await read_model(request, ChatRequest)
    attended = await start_attended(request, run_for(chat), files_of(chat))
    if chat.stream:
        return event_stream(_chunks(chat, attended), lambda error: event(None, _error(error)))
    try:
        return JSONResponse(await request.unless_dropped(_completion(chat, attended)))
    except IbidError as error:
        response = error_response(error, _error)
        # Unless told not to, OpenAI's clients would pay for the failed run twice more.
        response.headers["X-Should-Retry"] = "false"
        return response


async def _completion(chat: ChatRequest, attended: AttendedRun) -> Json:
    reply = Reply()
    async for entry in attended.events():
        list(reply.deltas(entry))
    message = {"role": "assistant", "content": reply.content, "annotations": reply.annotations}
    return _envelope("chat.completion", chat, attended.run) | {
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": _usage(attended.run),
    }


async def _chunks(chat: ChatRequest, attended: AttendedRun) -> AsyncIterator[ServerSentEvent]:
    reply, envelope = Reply(), _envelope("chat.completion.chunk", chat, attended.run)

    def chunk(delta: Json, finish_reason: str | None = None) -> ServerSentEvent:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return event(None, envelope | {"choices": [choice]})

    yield chunk({"role": "assistant", "content": ""})
    async for entry in attended.events():
        for delta in reply.deltas(entry):
            yield chunk(delta)
    yield chunk({}, "stop")
    if chat.stream_options and chat.stream_options.include_usage:
        yield event(None, envelope | {"choices": [], "usage": _usage(attended.run)})
    yield ServerSentEvent("[DONE]", sep="\n")


def _envelope(kind: str, chat: ChatRequest, run: Run) -> Json:
    return {
        "id": f"chatcmpl-{run.id}",
        "object": kind,
        "created": run.created.seconds,
        "model": chat.model,
    }


def _usage(run: Run) -> Json:
    sent, received = run.usage.prompt_tokens, run.usage.completion_tokens
    return {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}


async def _list_models(request: Exchange) -> Response:
    await request.peers.accounts.GetMe(GetMeRequest())
    return JSONResponse({"object": "list", "data": [_model(name) for name in MODELS]})


async def _get_model(request: Exchange) -> Response:
    await request.peers.accounts.GetMe(GetMeRequest())
    depth_of(name := request.path_params["model"])
    return JSONResponse(_model(name))


def _model(name: str) -> Json:
    return {"id": name, "object": "model", "created": 0, "owned_by": "ibid"}


def _error(error: IbidError) -> Json:
    """Ibid's own shape, with the fields that OpenAI's clients read."""
    kind = "server_error" if error.http_status >= 500 else "invalid_request_error"
    theirs = {"type": kind, "code": error.reason.lower(), "param": None}
    return {"error": error_body(error)["error"] | theirs}


ENDPOINTS = [
    Endpoint("POST", "/v1/chat/completions", _complete, error_shape=_error),
    Endpoint("GET", "/v1/models", _list_models, error_shape=_error),
    Endpoint("GET", "/v1/models/{model}", _get_model, error_shape=_error),
]
