"""The outline of a report. It is on the critical path, so the model is asked for very little."""

import json
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from ibid.errors import NoAnswer
from ibid.rpc.peers import Peers
from ibid.text.words import folded
from ibid.v1.model_gateway_pb2 import GenerateRequest
from ibid.v1.plan_pb2 import Plan, SectionPlan
from ibid.v1.query_intelligence_pb2 import MakePlanRequest, MakePlanResponse
from ibid.writing.generation import parse, request_for
from ibid_services.query_intelligence.fixed_plan import fixed_plan

_PROMPT = Path(__file__).with_name("planner.md.j2")
_LAYOUTS = {"table": SectionPlan.TABLE, "timeline": SectionPlan.TIMELINE, "code": SectionPlan.CODE}


class Entry(BaseModel):
    heading: str = Field(min_length=1)
    query: str = Field(min_length=1)
    kind: Literal[
        "general", "financial", "risk", "market", "technical", "papers", "table", "timeline", "code"
    ]


class Outline(BaseModel):
    # Sections come first, so that their searches run while the rest is being written.
    sections: list[Entry] = Field(min_length=1)
    title: str


class OutlineForReview(Outline):
    questions: list[str] = Field(max_length=3, description="Empty unless the request is unclear")


async def make_plan(peers: Peers, request: MakePlanRequest) -> AsyncIterator[MakePlanResponse]:
    form = OutlineForReview if request.for_review else Outline
    text, sent, plan = "", 0, None
    try:
        if not request.by_rule:
            async for piece in peers.model_gateway.Generate(_prompt(request, form)):
                if piece.HasField("answering"):
                    yield MakePlanResponse(planner=piece.answering)
                elif piece.HasField("restart"):
                    text, sent = "", 0
                elif piece.json:
                    plan = _plan(parse(piece.json, form), request)
                text += piece.text
                for entry in _whole_entries(text)[sent : request.sections]:
                    sent += 1
                    yield MakePlanResponse(section=_section(entry, request))
    except NoAnswer:
        plan = None
    previous = request.previous if request.previous.sections else None
    yield MakePlanResponse(plan=plan or previous or fixed_plan(request))


def _prompt(request: MakePlanRequest, form: type[Outline]) -> GenerateRequest:
    prompt = request_for(
        request.brief,
        _PROMPT,
        role="planning",
        purpose="plan",
        tokens=60 * request.sections + 120,
        writes_queries=True,
        request=request,
    )
    schema = form.model_json_schema()
    if not request.previous.sections:  # the user's edits may add or remove sections
        schema["properties"]["sections"] |= {"minItems": request.sections}
    schema["properties"]["sections"] |= {"maxItems": _most(request)}
    prompt.json_schema = json.dumps(schema)
    return prompt


def _most(request: MakePlanRequest) -> int:
    previous = len(request.previous.sections)
    return max(request.sections, previous + 2 if previous else 0)


def _whole_entries(growing: str) -> list[Entry]:
    """A string that is still open is left out, so an entry is valid only once it is whole."""
    entries = []
    try:
        for entry in from_json(growing[growing.index("{") :], allow_partial=True)["sections"]:
            entries.append(Entry.model_validate(entry))
    except (ValueError, KeyError, TypeError, ValidationError):
        pass
    return entries


def _plan(outline: Outline, request: MakePlanRequest) -> Plan:
    entries = {folded(entry.heading): entry for entry in outline.sections[: _most(request)]}
    sections = [_section(entry, request) for entry in entries.values()]
    if (layout := _layout_owed(request)) and all(s.layout != layout for s in sections):
        sections[-1].layout = layout
    asked = outline.questions if isinstance(outline, OutlineForReview) else []
    return Plan(title=outline.title.strip()[:200], sections=sections, clarifying_questions=asked)


def _layout_owed(request: MakePlanRequest) -> "SectionPlan.Layout.ValueType | None":
    """A comparison gets a table, and a coding question code, even if the planner forgets."""
    if request.previous.sections or (request.intent == "coding" and request.no_code):
        return None
    return {"comparison": SectionPlan.TABLE, "coding": SectionPlan.CODE}.get(request.intent)


def _section(entry: Entry, request: MakePlanRequest) -> SectionPlan:
    kind = "technical" if entry.kind == "code" and request.no_code else entry.kind
    return SectionPlan(
        heading=entry.heading.strip("#* ")[:200],
        queries=[entry.query[:380]],
        role={"papers": "technical", "table": "general", "timeline": "general"}.get(kind, kind),
        layout=_LAYOUTS.get(kind, SectionPlan.LAYOUT_UNSPECIFIED),
        scholarly=kind == "papers",
    )
