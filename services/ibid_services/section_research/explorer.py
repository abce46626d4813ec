"""One step of a section's own research: note what was learnt, then act."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from ibid.evidence import place
from ibid.rpc.peers import Peers
from ibid.v1.evidence_pb2 import Passage
from ibid.v1.fact_check_pb2 import CheckSentencesRequest
from ibid.v1.plan_pb2 import Finding, SectionPlan
from ibid.v1.report_pb2 import Claim
from ibid.v1.section_research_pb2 import (
    GatherSectionRequest,
    Notebook,
    TakeStepRequest,
    TakeStepResponse,
)
from ibid.writing.generation import ask, request_for
from ibid.writing.prompts import material
from ibid.writing.repeats import Repeats
from ibid_services.section_research.calculator import calculate
from ibid_services.section_research.gathering import gather

_PROMPT = Path(__file__).with_name("explorer.md.j2")
_SHOWN_PASSAGES = 10
_PAGES_A_STEP = 3
_MOST_SUB_AGENTS = 3
_WORTH_A_STEP = 0.3


class Note(BaseModel):
    topic: str
    finding: str = Field(description="One sentence")
    source: int
    contradicts_earlier: bool


class Step(BaseModel):
    notes: list[Note] = Field(max_length=2)
    action: Literal["search", "read", "calculate", "delegate", "finish"]
    argument: str


async def take_step(peers: Peers, request: TakeStepRequest) -> TakeStepResponse:
    notebook = _visible(request)
    passages = list(notebook.evidence.passages[:_SHOWN_PASSAGES])
    prompt = request_for(
        request.brief,
        _PROMPT,
        role=request.section.role or "general",
        purpose="explore",
        tokens=250,
        writes_queries=True,
        request=request,
        notebook=notebook,
    )
    prompt.material.extend(material(passages))
    # With the web off, all that an agent reads or is asked comes from the user's files.
    prompt.private |= not request.brief.scope.web
    step = await ask(peers, prompt, Step)
    outcome = await _act(peers, request, step)
    outcome.learnt.findings.extend(await _verified(peers, request, step.notes, passages))
    return outcome


def _visible(request: TakeStepRequest) -> Notebook:
    """A step that may search the web sees nothing of the user's files, so it cannot leak them."""
    if not request.brief.scope.web:
        return request.notebook
    notebook = Notebook(actions=request.notebook.actions)
    evidence = request.notebook.evidence
    notebook.evidence.passages.extend(p for p in evidence.passages if not p.file_name)
    notebook.evidence.sources.extend(source for source in evidence.sources if source.url)
    notebook.findings.extend(
        found for found in request.notebook.findings if not any(p.file_name for p in found.passages)
    )
    return notebook


async def _act(peers: Peers, request: TakeStepRequest, step: Step) -> TakeStepResponse:
    argument = step.argument.strip()[:1000]
    deed = f"{step.action} {argument}"
    if step.action == "finish" or any(done.startswith(deed) for done in request.notebook.actions):
        return TakeStepResponse(done=True)
    if step.action == "delegate":
        questions = [line.strip("-• ") for line in argument.splitlines() if line.strip("-• ")]
        return TakeStepResponse(
            learnt=Notebook(actions=[deed]),
            sub_questions=questions[:_MOST_SUB_AGENTS] if request.may_delegate else [],
            done=not request.may_delegate,
        )
    if step.action == "calculate":
        try:
            result = await calculate(argument)
        except ValueError as error:
            return TakeStepResponse(learnt=Notebook(actions=[f"{deed}: refused: {error}"]))
        worked = Finding(topic="Calculation", text=result, confidence=1, calculation=True)
        return TakeStepResponse(learnt=Notebook(findings=[worked], actions=[deed]))
    return await _look(peers, request, deed, argument, reads=step.action == "read")


async def _look(
    peers: Peers, request: TakeStepRequest, deed: str, argument: str, *, reads: bool
) -> TakeStepResponse:
    known = request.notebook.evidence
    if reads and argument not in {source.url for source in known.sources if source.url}:
        refusal = f"{deed}: refused: only an address that a search returned can be read"
        return TakeStepResponse(learnt=Notebook(actions=[refusal]))
    section = (
        SectionPlan(heading=request.section.heading, words=2 * request.section.words)
        if reads
        else SectionPlan(heading=argument, queries=[argument], scholarly=request.section.scholarly)
    )
    wanted = GatherSectionRequest(
        brief=request.brief, section=section, pages=_PAGES_A_STEP, hop=not reads
    )
    found = await gather(peers, wanted, urls=[argument] if reads else [])
    seen = set(map(place, known.passages))
    new = [p for p in found.passages if place(p) not in seen and p.score >= _WORTH_A_STEP]
    public = sum(not passage.file_name or not request.brief.scope.web for passage in new)
    actions = [f"{deed}: {public} new passages"]
    return TakeStepResponse(learnt=Notebook(evidence=found, actions=actions), done=not new)


async def _verified(
    peers: Peers, request: TakeStepRequest, notes: list[Note], passages: Sequence[Passage]
) -> list[Finding]:
    """Only what the checker lets through enters the mind map."""
    repeats = Repeats(Claim(text=finding.text) for finding in request.notebook.findings)
    notes = [note for note in notes if note.finding.strip() and repeats.admit(note.finding)]
    if not (notes and passages):
        return []
    # Numbered by their places, so that a citation says which passage it is in.
    numbered = [Passage(text=p.text, source=n) for n, p in enumerate(passages, 1)]
    sentences = [
        CheckSentencesRequest.Sentence(text=note.finding, cited=[min(max(note.source, 0), 99) - 1])
        for note in notes
    ]
    checked = await peers.fact_check.CheckSentences(
        CheckSentencesRequest(sentences=sentences, passages=numbered)
    )
    return [
        Finding(
            topic=note.topic[:120],
            text=note.finding,
            passages=[passages[citation.source - 1] for citation in claim.citations],
            confidence=claim.score,
            contradictions=_opposed(note, request.notebook.findings),
        )
        for note, claim in zip(notes, checked.claims, strict=True)
        if claim.verdict != Claim.REJECTED and claim.citations
    ]


def _opposed(note: Note, earlier: Sequence[Finding]) -> list[str]:
    if not note.contradicts_earlier:
        return []
    return [found.text for found in earlier if found.topic.casefold() == note.topic.casefold()]
