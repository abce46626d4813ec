"""The parts that speak for a whole report, and replies to small talk."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path

from ibid.errors import NoAnswer
from ibid.report import KEY_INSIGHTS
from ibid.rpc.peers import Peers
from ibid.v1.plan_pb2 import Assignment, Brief, SectionPlan, Written
from ibid.v1.report_pb2 import Claim, Section
from ibid.writing.loop import write

_HERE = Path(__file__).parent
_PROMPTS = {
    Section.SUMMARY: _HERE / "summary.md.j2",
    Section.CONCLUSION: _HERE / "conclusion.md.j2",
    Section.ANSWER: _HERE / "answer.md.j2",
}
_INTRODUCTION = (
    "Ask me a question, and I will research it and show the passage behind each sentence."
)


async def write_part(
    peers: Peers, assignment: Assignment, kind: "Section.Kind.ValueType"
) -> AsyncIterator[Written]:
    opening = assignment.shown[0].block if assignment.shown else None
    listed, quoting = len(assignment.shown), False
    async with aclosing(write(peers, assignment, _PROMPTS[kind], answer_first=True)) as pieces:
        async for piece in pieces:
            quoting |= piece.HasField("digest")
            if quoting and kind == Section.CONCLUSION:
                yield piece  # a conclusion made of quotations would only repeat the report
                return
            if kind == Section.SUMMARY and not quoting and _is_shown(piece):
                opening = piece.claim.block if opening is None else opening
                if piece.claim.block != opening:
                    listed = _as_insight(piece.claim, listed)
            yield piece


def _is_shown(piece: Written) -> bool:
    return piece.HasField("claim") and piece.claim.verdict != Claim.REJECTED


def _as_insight(claim: Claim, listed: int) -> int:
    """All that follows the summary's first paragraph is a list, however the model laid it out."""
    if claim.form != Claim.BULLET:
        claim.block += 1000 + listed
    claim.section, claim.form = KEY_INSIGHTS, Claim.BULLET
    return listed + 1


async def chat(peers: Peers, brief: Brief) -> AsyncIterator[Written]:
    section = SectionPlan(id="answer", role="triage", words=40)
    try:
        async for piece in write(
            peers, Assignment(brief=brief, section=section), _HERE / "chat.md.j2"
        ):
            yield piece
    except NoAnswer:
        yield Written(claim=Claim(text=_INTRODUCTION, verdict=Claim.UNSOURCED))
