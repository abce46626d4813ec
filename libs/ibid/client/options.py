"""The keyword arguments that shape a run."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict
from uuid import uuid4

from ibid.errors import InvalidInput
from ibid.v1.evidence_pb2 import WebFilter
from ibid.v1.plan_pb2 import Turn
from ibid.v1.research_pb2 import CreateRunRequest, Webhook
from ibid.v1.spending_pb2 import Budget


class RunOptions(TypedDict, total=False):
    """The fields of `CreateRunRequest`, which documents them. A message can be given as a dict."""

    depth: Literal["auto", "quick", "deep", "pro"]
    words: int
    no_web: bool
    workspace: str
    no_cache: bool
    review_plan: bool
    review_gaps: bool
    budget: Budget | Mapping[str, float]
    parent: str
    request_id: str
    ephemeral: bool
    attachments: str
    model: str
    fast_model: str
    thinking: Literal["low", "medium", "high"] | None
    language: str
    audience: str
    filter: WebFilter | Mapping[str, str | Sequence[str]]
    disabled_agents: Sequence[str]
    history: Sequence[Turn | Mapping[str, str]]
    redo_section: str
    plan_only: bool
    max_steps: int | None
    webhook: Webhook | Mapping[str, str]
    label: str


def run_request(question: str, options: RunOptions) -> CreateRunRequest:
    """Always has a `request_id`, so that it can be sent again without starting a second run."""
    fields: dict[str, Any] = dict(options)
    for enum in ("depth", "thinking"):
        if isinstance(fields.get(enum), str):
            fields[enum] = fields[enum].upper()
    try:
        request = CreateRunRequest(question=question, **fields)
    except (TypeError, ValueError) as error:
        raise InvalidInput(
            f"The run cannot be asked for: {str(error).rstrip('.')}.",
            "`ibid.client.RunOptions` lists the options and their values.",
        ) from None
    request.request_id = request.request_id or uuid4().hex
    return request
