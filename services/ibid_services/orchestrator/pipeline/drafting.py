"""Having one part of a report written, and showing each sentence as it passes."""

import math
import time
from collections.abc import AsyncIterable
from dataclasses import dataclass, field

from ibid.errors import IbidError, TimedOut, Unavailable
from ibid.v1.dossier_pb2 import Draft
from ibid.v1.plan_pb2 import Assignment, Written
from ibid.v1.report_pb2 import Claim, Section
from ibid.v1.run_pb2 import Agent
from ibid.v1.section_research_pb2 import WriteSectionRequest
from ibid.v1.synthesis_pb2 import ChatRequest, WritePartRequest
from ibid.writing.digest import leans_back
from ibid.writing.loop import words_of
from ibid.writing.repeats import Repeats
from ibid_services.orchestrator.durable import step
from ibid_services.orchestrator.pipeline.confidence import supported_share
from ibid_services.orchestrator.pipeline.job import Job

KINDS = {"summary": Section.SUMMARY, "conclusion": Section.CONCLUSION, "answer": Section.ANSWER}
_OUT_OF_TIME = "The run's time ran out."


async def draft(
    job: Job, assignment: Assignment, *, quoted: Repeats | None = None, live: bool = True
) -> Draft:
    """One step. `quoted` is what the report has said so far, which a digest must not repeat."""
    name = f"write {assignment.section.id}"
    return await step(name, _write, job, assignment, quoted or Repeats(), live)


async def _write(job: Job, assignment: Assignment, quoted: Repeats, live: bool) -> Draft:
    return await _Drafting(job, assignment, quoted, live).run()


def draft_name(job: Job, part: str, revision: int = 0) -> str:
    return f"{part}/{job.dossier.plans}.{revision}"


@dataclass
class _Drafting:
    job: Job
    assignment: Assignment
    quoted: Repeats
    live: bool
    draft: Draft = field(default_factory=Draft)

    def __post_init__(self) -> None:
        section = self.assignment.section
        sources = len({passage.source for passage in self.assignment.passages})
        self._agent = Agent(id=section.id, role=section.role, state=Agent.WRITING, sources=sources)
        self._name = draft_name(self.job, section.id)
        self._dropped_last = False

    async def run(self) -> Draft:
        started = time.monotonic()
        if self.live:
            self.draft.claims.extend(await self.job.journal.shown(self._name))
        await self._announce()
        try:
            await self._write_in_time()
        except Unavailable:
            raise
        except IbidError as failure:  # it costs only this part
            self.draft.problem = str(failure)
        agent, claims = self._agent, self.draft.claims
        agent.state = Agent.DONE if claims or not self.draft.problem else Agent.FAILED
        agent.seconds, agent.words = time.monotonic() - started, words_of(claims)
        agent.confidence, agent.problem = supported_share(self.draft), self.draft.problem
        await self._announce()
        return self.draft

    async def _write_in_time(self) -> None:
        concludes = self.assignment.section.id == "conclusion"
        try:
            await self._follow(self.job.seconds_for("conclude" if concludes else "write"))
        except TimedOut:
            self.draft.problem = _OUT_OF_TIME
            if self.assignment.passages and not self.draft.claims:
                await self._follow(None, no_model=True)

    async def _follow(self, seconds: float | None, *, no_model: bool = False) -> None:
        assignment = Assignment(shown=self.draft.claims)
        assignment.MergeFrom(self.assignment)
        assignment.brief.no_model |= no_model
        # The model gateway gives up just before a deadline, and cannot know whose it is.
        late = time.monotonic() + 0.9 * (seconds or math.inf)
        async for piece in self._stream(assignment, seconds):
            match piece.WhichOneof("piece"):
                case "claim":
                    await self._take(piece.claim)
                case "code":
                    self.draft.code.append(piece.code)
                case "digest":
                    self.draft.digest = True
                    why = _OUT_OF_TIME if time.monotonic() > late else piece.digest
                    self.draft.problem = self.draft.problem or why
                case "writer":
                    writer, agent = piece.writer, self._agent
                    agent.provider, agent.model = writer.provider, writer.model
                    agent.fallback = writer.fallback
                    await self._announce()

    def _stream(self, assignment: Assignment, seconds: float | None) -> AsyncIterable[Written]:
        peers = self.job.peers
        if self.job.dossier.triage.small_talk:
            return peers.synthesis.Chat(ChatRequest(brief=assignment.brief), timeout=seconds)
        if kind := KINDS.get(assignment.section.id):
            part = WritePartRequest(assignment=assignment, kind=kind)
            return peers.synthesis.WritePart(part, timeout=seconds)
        request = WriteSectionRequest(assignment=assignment)
        return peers.section_research.WriteSection(request, timeout=seconds)

    async def _take(self, claim: Claim) -> None:
        claim.section = claim.section or self.assignment.section.id
        if claim.verdict == Claim.REJECTED:
            self.draft.rejected.append(claim)
        elif self._is_worth_showing(claim):
            claim.position = sum(shown.section == claim.section for shown in self.draft.claims)
            self.draft.claims.append(claim)
            if self.live:
                await self.job.journal.show(self._name, [claim])

    def _is_worth_showing(self, claim: Claim) -> bool:
        """A digest drops what was quoted elsewhere, and with it whatever leans on that."""
        orphaned = self._dropped_last and leans_back(claim.text)
        self._dropped_last = (orphaned or not self.quoted.admit(claim.text)) and self.draft.digest
        return not self._dropped_last

    async def _announce(self) -> None:
        if self.live:
            await self.job.report_agent(self._agent)
