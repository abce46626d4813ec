"""What a question is about, when it leans on the conversation before it."""

from ibid.text.terms import terms
from ibid.v1.plan_pb2 import Brief

_SELF_SUFFICIENT_TERMS = 6


def subject(brief: Brief) -> str:
    """The user's own words, with enough of their earlier ones to search and rank by."""
    asked = [brief.question]
    for turn in reversed(brief.history):
        if len(terms(" ".join(asked))) >= _SELF_SUFFICIENT_TERMS:
            break
        if turn.role == "user":
            asked.insert(0, turn.content[:500])
    return " ".join([*asked, *brief.steering])
