"""Deciding how much work a question needs: by rule, and by a fast model only when unsure."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from ibid.conversation import subject
from ibid.cpu import compute
from ibid.errors import NoAnswer
from ibid.rpc.peers import Peers
from ibid.text.language import detect
from ibid.v1.query_intelligence_pb2 import TriageRequest, TriageResponse
from ibid.v1.run_pb2 import Run
from ibid.writing.generation import ask, request_for
from ibid_services.query_intelligence import rules

_PROMPT = Path(__file__).with_name("triage.md.j2")


class Sorted(BaseModel):
    needs: Literal["report", "short_answer", "small_talk"]
    intent: Literal["research", "coding", "comparison", "explanation", "factual", "general"]
    timeless: bool = Field(description="Whether the answer will surely be the same next month")
    queries: list[str] = Field(min_length=1, max_length=2)


async def triage(peers: Peers, request: TriageRequest) -> TriageResponse:
    brief, question = request.brief, request.brief.question
    automatic = request.depth in (Run.DEPTH_UNSPECIFIED, Run.AUTO)
    if request.depth not in (Run.DEEP, Run.PRO) and rules.is_small_talk(question):
        return TriageResponse(depth=Run.QUICK, small_talk=True, intent="general")
    depth = rules.depth_of(question) if automatic else request.depth
    found = TriageResponse(
        depth=depth or Run.DEEP,
        intent=rules.intent_of(question),
        language=await compute(detect, question),
        time_sensitive=rules.is_time_sensitive(question),
        queries=rules.queries_for(subject(brief)),
    )
    # A follow-up such as "and its price?" makes a poor search until it is rewritten.
    if depth is None or (depth == Run.QUICK and brief.history):
        with suppress(NoAnswer):
            prompt = request_for(
                brief, _PROMPT, role="triage", purpose="triage", tokens=80, writes_queries=True
            )
            _take_in(found, await ask(peers, prompt, Sorted), decides_depth=depth is None)
    return found


def _take_in(found: TriageResponse, answer: Sorted, *, decides_depth: bool) -> None:
    found.asked_model, found.intent = True, answer.intent
    found.time_sensitive = not answer.timeless
    found.queries[:] = list(dict.fromkeys([*answer.queries, found.queries[0]]))
    if decides_depth:
        found.depth = Run.DEEP if answer.needs == "report" else Run.QUICK
        found.small_talk = answer.needs == "small_talk"
