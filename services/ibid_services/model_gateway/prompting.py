"""The body of a request, fitted to one model."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from ibid.v1.model_gateway_pb2 import GenerateRequest
from ibid.v1.spending_pb2 import Spending
from ibid_services.model_gateway.answers import schema_of
from ibid_services.model_gateway.failures import Cure, Failure, Scope
from ibid_services.model_gateway.table import Json, Model

# Even a model that is told not to think is left some room, since many cannot stop.
_THINKING_TOKENS = {
    Spending.THINKING_UNSPECIFIED: 1024,
    Spending.LOW: 2048,
    Spending.MEDIUM: 6144,
    Spending.HIGH: 16_384,
}
_DEFAULT_ANSWER_TOKENS = 1024
_TOKENS_PER_MESSAGE = 16
_LETTERS = b" abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_SOURCES_TAG = re.compile(r"(?i)<(?=\s*/?\s*sources)")

_SCHEMA = "Reply with one JSON value that fits this schema, and with nothing else:\n{}"
_CONTINUE = (
    "Your answer broke off there. Continue it from the next sentence, in the same form and "
    "language, until the whole is as long as was asked. Repeat nothing, and add no preamble."
)
_REPAIR = "An earlier reply did not fit the schema ({}). Make sure that this one does."


@dataclass(frozen=True)
class Fit:
    """How to word a request for one model, given what has gone wrong before."""

    window: int
    # The role's cap on an answer.
    answer_tokens: int
    # Optional parameters that the model has refused.
    refused: frozenset[str] = frozenset()
    # Multiplies the limit on an answer that was cut off.
    stretch: int = 1
    # Why the last answer was not valid.
    complaint: str = ""


@dataclass(frozen=True)
class Prompt:
    # All but the limit on the answer, which the budget may yet lower.
    body: Json
    tokens: int
    least_output: int
    most_output: int


def estimate_tokens(text: str) -> int:
    """Errs high, as windows and budgets rest on it: a digit or a sign is a token by itself."""
    data = text.encode()
    others = data.translate(None, _LETTERS)
    signs = len(others.decode("ascii", "ignore"))
    return math.ceil((len(data) - len(others)) / 3.5 + signs + (len(others) - signs) / 2)


def expected_tokens(request: GenerateRequest) -> int:
    return request.expected_tokens if request.expected_tokens > 0 else _DEFAULT_ANSWER_TOKENS


def build(request: GenerateRequest, model: Model, fit: Fit, written: str) -> Prompt:
    """Drops material from its end, then history from its start, until the window holds it all."""
    expected = min(expected_tokens(request), fit.answer_tokens)
    wanted = min(2 * expected + 256, fit.answer_tokens)
    wanted += _THINKING_TOKENS.get(request.spending.thinking, 0)
    most = min(wanted * fit.stretch, model.output_tokens)
    least = min((expected * 5 // 4 + 64) * fit.stretch, most, fit.window // 2)

    system = [request.instructions, request.json_schema and _SCHEMA.format(request.json_schema)]
    task = [request.prompt, fit.complaint and _REPAIR.format(fit.complaint)]
    after = [("assistant", written), ("user", _CONTINUE)] if written else []
    # The schema counts twice, since a provider may charge for `response_format` too.
    fixed = [*system, *task, *(text for _, text in after), request.json_schema]
    tokens = sum(estimate_tokens(text) + _TOKENS_PER_MESSAGE for text in fixed if text)
    room = fit.window - least - tokens
    material = [_SOURCES_TAG.sub("‹", entry) for entry in request.material]
    turns = [(t.role if t.role == "assistant" else "user", t.content) for t in request.history]
    # The conversation may take a quarter of the room from the evidence, and all that it leaves.
    _, for_history = _fitting([text for _, text in reversed(turns)], room // 4)
    entries, for_material = _fitting(material, room - for_history)
    recent, for_history = _fitting([text for _, text in reversed(turns)], room - for_material)
    if room < 0 or (material and not entries):
        detail = f"the prompt does not fit its window of {fit.window:,} tokens"
        raise Failure("token_exceeded", detail, Scope.REQUEST, Cure.NONE)

    sources = "\n".join(["<sources>", "\n\n".join(material[:entries]), "</sources>"])
    messages = [
        ("system", _paragraphs(system)),
        *turns[len(turns) - recent :],
        ("user", _paragraphs([sources if material else "", *task])),
        *after,
    ]
    tokens += for_material + for_history
    body = {
        **model.provider.body,
        "model": model.id,
        "messages": [{"role": role, "content": text} for role, text in messages if text],
        "stream": True,
        **_parameters(request, model, fit),
    }
    return Prompt(body, tokens, least, min(most, fit.window - tokens))


def _fitting(texts: list[str], room: int) -> tuple[int, int]:
    """How many of the first texts fit, and the tokens that they take."""
    used = 0
    for count, text in enumerate(texts):
        if (more := used + estimate_tokens(text) + 4) > room:
            return count, used
        used = more
    return len(texts), used


def _paragraphs(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _parameters(request: GenerateRequest, model: Model, fit: Fit) -> Json:
    allowed = model.parameters - fit.refused
    parameters: Json = {}
    if "stream_options" in allowed:
        parameters["stream_options"] = {"include_usage": True}
    if request.json_schema and "response_format" in allowed:
        schema = schema_of(request)
        wanted = {"name": "answer", "strict": _is_strict(schema), "schema": schema}
        parameters["response_format"] = {"type": "json_schema", "json_schema": wanted}
    if "thinking" in fit.refused:
        return parameters
    if request.spending.thinking not in (Spending.LOW, Spending.MEDIUM, Spending.HIGH):
        return parameters | model.thinking_off
    level = Spending.Thinking.Name(request.spending.thinking).lower()
    thinking: Json = json.loads(json.dumps(model.thinking_on).replace("{level}", level))
    return parameters | thinking


def _is_strict(node: Any) -> bool:
    """Whether OpenAI's strict mode takes it: every object closed, and every property required."""
    if isinstance(node, list):
        return all(map(_is_strict, node))
    if not isinstance(node, dict):
        return True
    if node.get("type") == "object" and (
        node.get("additionalProperties") is not False
        or set(node.get("required", ())) != set(node.get("properties", ()))
    ):
        return False
    return not node.keys() & {"allOf", "not", "if"} and all(map(_is_strict, node.values()))
