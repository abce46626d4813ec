"""The OpenAPI description."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode

from ibid.v1.options_pb2 import Exposure
from ibid.v1.run_pb2 import Error
from ibid_gateway.http.chat.request import ChatRequest
from ibid_gateway.http.credentials import COOKIE, CSRF_HEADER
from ibid_gateway.http.failures import Json
from ibid_gateway.http.one_call.request import ResearchRequest
from ibid_gateway.http.one_call.shapes import ResearchReply
from ibid_gateway.http.operations import MOST_FILES, Operation, operations
from ibid_gateway.http.reference.examples import EXAMPLES
from ibid_gateway.http.reference.schemas import REFERENCE, Schemas, comment

_INTRODUCTION = (
    "Research reports in which every sentence was checked against the passage it cites. Send "
    "`Authorization: Bearer KEY`. Enums are accepted in any letter case. A failure's message "
    "gives its cause and its remedy, and another user's resource is 404."
)
_SECURITY = {
    "key": {"type": "http", "scheme": "bearer", "description": "An API key or a session's token."},
    "session": {
        "type": "apiKey",
        "in": "cookie",
        "name": COOKIE,
        "description": f"A browser's session. To change anything, also send `{CSRF_HEADER}: 1`.",
    },
}
_FILE = {"type": "string", "format": "binary"}
_OBJECT = {"type": "object"}
_EVENTS: Json = {"text/event-stream": {}}


@cache
def description() -> Json:
    schemas, paths = Schemas(), dict[str, Json]()
    described = [(each.verb, each.path, _rpc(each, schemas)) for each in operations()]
    for verb, path, operation in (*described, *_other_doors(schemas)):
        if "requestBody" in operation and (example := EXAMPLES.get(operation["operationId"])):
            operation["requestBody"]["content"]["application/json"]["example"] = example
        paths.setdefault(path, {})[verb.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Ibid",
            "version": version("ibid-research"),
            "description": _INTRODUCTION,
        },
        "security": [{name: []} for name in _SECURITY],
        "paths": paths,
        "components": {"schemas": schemas.components, "securitySchemes": _SECURITY},
    }


def _rpc(rpc: Operation, schemas: Schemas) -> Json:
    text = comment(rpc.method.full_name)
    operation: Json = {
        "operationId": rpc.method.name,
        "tags": [rpc.method.containing_service.name.removesuffix("Service")],
        "description": f"{text} For the owner only." if rpc.access == Exposure.OWNER else text,
        "parameters": list(_parameters(rpc, schemas)),
        "responses": {str(rpc.status): _success(rpc, schemas), "default": _failure(schemas)},
    }
    if rpc.public:
        operation["security"] = []
    if rpc.is_upload:
        many = {"type": "array", "items": _FILE, "minItems": 1, "maxItems": MOST_FILES}
        parts = {"files": many} if rpc.takes_many_files else {"file": _FILE}
        form = {"type": "object", "properties": parts, "required": list(parts)}
        operation["requestBody"] = _body({"multipart/form-data": {"schema": form}})
    elif rpc.has_body and rpc.other_fields:
        operation["requestBody"] = _body(_json(schemas.body(rpc.other_fields)))
    return operation


def _parameters(rpc: Operation, schemas: Schemas) -> Iterator[Json]:
    for field in rpc.path_fields:
        yield {"name": field.name, "in": "path", "required": True, "schema": schemas.field(field)}
    for field in [] if rpc.has_body else rpc.other_fields:
        yield {"name": field.name, "in": "query", "schema": schemas.field(field)}
    if rpc.is_event_stream:
        schema = {"type": "integer", "description": "In place of `after_sequence`."}
        yield {"name": "Last-Event-ID", "in": "header", "schema": schema}


def _success(rpc: Operation, schemas: Schemas) -> Json:
    if rpc.is_download:
        return {"description": "A file to save.", "content": {"*/*": {}}}
    reply = schemas.message(rpc.method.output_type)
    if rpc.is_event_stream:
        text = "Server-sent events: `id` is an `Event`'s sequence, and `event` its one other field."
        return {"description": text, "content": _EVENTS}
    if rpc.takes_many_files:
        reply = {"type": "object", "properties": {"documents": {"type": "array", "items": reply}}}
    text = comment(rpc.method.output_type.full_name)
    return {"description": text or "Done.", "content": _json(reply)}


def _failure(schemas: Schemas) -> Json:
    error = {"error": schemas.message(Error.DESCRIPTOR)}
    schema = {"type": "object", "properties": error, "required": ["error"]}
    return {"description": "A failure. 429 comes with `Retry-After`.", "content": _json(schema)}


def _other_doors(schemas: Schemas) -> Iterator[tuple[str, str, Json]]:
    """The routes that are not RPCs."""

    def model(kind: type[BaseModel], mode: JsonSchemaMode = "validation") -> Json:
        schema = kind.model_json_schema(ref_template=REFERENCE, mode=mode)
        schemas.components |= schema.pop("$defs")
        return _json(schema)

    def operation(name: str, tag: str, text: str, reply: Json, **more: object) -> Json:
        responses = {
            "200": {"description": "Done.", "content": reply},
            "default": _failure(schemas),
        }
        return {
            "operationId": name,
            "tags": [tag],
            "description": text,
            "responses": responses,
            **more,
        }

    dropped = "Disconnecting cancels the run."
    reply, anything = model(ResearchReply, "serialization"), _json(_OBJECT)
    text = f"Researches a question in one call. {dropped}"
    research = operation("Research", "One call", text, reply | _EVENTS)
    research["responses"]["default"] = {"description": "A failure.", "content": reply}
    yield "POST", "/api/research", research | {"requestBody": _body(model(ResearchRequest))}

    text = f"Answers as OpenAI's API does, with `url_citation` annotations. {dropped}"
    chat = operation("CreateChatCompletion", "OpenAI", text, anything | _EVENTS)
    yield "POST", "/v1/chat/completions", chat | {"requestBody": _body(model(ChatRequest))}
    yield "GET", "/v1/models", operation("ListModels", "OpenAI", "Lists the depths.", anything)
    name = [{"name": "model", "in": "path", "required": True, "schema": {"type": "string"}}]
    one = operation("GetModel", "OpenAI", "Returns one depth.", anything, parameters=name)
    yield "GET", "/v1/models/{model}", one

    for path, probe, text in (
        ("/healthz", "Alive", "Succeeds while the gateway runs."),
        ("/readyz", "Ready", "Fails with 503, naming what is down, unless every service is ready."),
    ):
        yield "GET", path, operation(probe, "Probes", text, anything, security=[])


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _body(content: Json) -> Json:
    return {"required": True, "content": content}
