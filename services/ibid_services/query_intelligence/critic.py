"""Naming what the evidence so far leaves open."""

from pathlib import Path

from pydantic import BaseModel, Field

from ibid.errors import NoAnswer
from ibid.evidence import words_in
from ibid.rpc.peers import Peers
from ibid.v1.query_intelligence_pb2 import CritiqueRequest, CritiqueResponse
from ibid.writing.generation import ask, request_for

_PROMPT = Path(__file__).with_name("critic.md.j2")


class Gap(BaseModel):
    section: int = Field(description="The number of the section that lacks it")
    missing: str
    query: str


class Gaps(BaseModel):
    gaps: list[Gap] = Field(max_length=3)


async def critique(peers: Peers, request: CritiqueRequest) -> CritiqueResponse:
    sections = [coverage.section for coverage in request.coverage]
    try:
        prompt = request_for(
            request.brief,
            _PROMPT,
            role="planning",
            purpose="critique",
            tokens=200,
            writes_queries=True,
            coverage=request.coverage,
        )
        found = (await ask(peers, prompt, Gaps)).gaps
    except NoAnswer:
        return CritiqueResponse(gaps=_thin_sections(request))
    return CritiqueResponse(
        gaps=[
            CritiqueResponse.Gap(
                section=sections[gap.section - 1].id, description=gap.missing, query=gap.query
            )
            for gap in found
            if 1 <= gap.section <= len(sections)
        ]
    )


def _thin_sections(request: CritiqueRequest) -> list[CritiqueResponse.Gap]:
    return [
        CritiqueResponse.Gap(
            section=coverage.section.id,
            description=f"Little was found for “{coverage.section.heading}”.",
            query=f"{coverage.section.heading} {request.brief.question}"[:380],
        )
        for coverage in request.coverage
        if words_in(coverage.passages) < coverage.section.words
    ]
