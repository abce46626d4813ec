"""Questions worth asking next."""

from pathlib import Path

from pydantic import BaseModel, Field

from ibid.errors import NoAnswer
from ibid.rpc.peers import Peers
from ibid.v1.plan_pb2 import Brief
from ibid.writing.generation import ask, request_for

_PROMPT = Path(__file__).with_name("follow_ups.md.j2")


class FollowUps(BaseModel):
    questions: list[str] = Field(max_length=3)


async def suggest_follow_ups(peers: Peers, brief: Brief) -> list[str]:
    try:
        prompt = request_for(
            brief, _PROMPT, role="triage", purpose="follow-ups", tokens=80, writes_queries=True
        )
        return [text[:300] for text in (await ask(peers, prompt, FollowUps)).questions if text]
    except NoAnswer:
        return []
