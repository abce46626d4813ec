"""Asking the model gateway for an answer of a given type."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ibid.errors import NoModel, ProvidersDown
from ibid.rpc.peers import Peers
from ibid.v1.model_gateway_pb2 import GenerateRequest
from ibid.v1.plan_pb2 import Brief
from ibid.writing.prompts import instructions, render

T = TypeVar("T", bound=BaseModel)


def request_for(
    brief: Brief,
    template: Path,
    *,
    role: str,
    purpose: str,
    tokens: int,
    writes_queries: bool = False,
    **variables: object,
) -> GenerateRequest:
    """A step that `writes_queries` for the web is not shown answers drawn from private files."""
    if brief.no_model:
        raise NoModel("No model is in use for this run.")
    hide = writes_queries and brief.private_history
    return GenerateRequest(
        spending=brief.spending,
        role=role,
        purpose=purpose,
        instructions=instructions(brief),
        history=[turn for turn in brief.history if not hide or turn.role == "user"],
        prompt=render(template, brief=brief, **variables),
        expected_tokens=tokens,
        private=brief.private_history and not hide,
    )


async def ask(peers: Peers, request: GenerateRequest, answer: type[T]) -> T:
    """Raises `NoAnswer` when no model gives one."""
    request.json_schema = schema_of(answer)
    pieces = [piece.json async for piece in peers.model_gateway.Generate(request)]
    return parse(pieces[-1], answer)


def schema_of(answer: type[BaseModel]) -> str:
    return json.dumps(answer.model_json_schema())


def parse(text: str, answer: type[T]) -> T:
    try:
        return answer.model_validate_json(text)
    except ValidationError:
        raise ProvidersDown("The model's answer did not have the form asked for.") from None
