"""One leg of a run, as its stages see it."""

import asyncio
import time
from dataclasses import dataclass, field

from ibid.runtime import Runtime
from ibid.v1.dossier_pb2 import Dossier, Draft
from ibid.v1.evidence_pb2 import Evidence, Passage
from ibid.v1.plan_pb2 import Brief
from ibid.v1.report_pb2 import Contradiction
from ibid.v1.run_pb2 import Agent, Event, Run, Waiting
from ibid_services.orchestrator.pipeline.journal import Journal, progress
from ibid_services.orchestrator.pipeline.presets import Preset, preset_of

WHOLE = "question"  # the notebook of the search for the question as a whole

# The share of a budget that may be gone when research ends. The rest is held back for writing.
_RESEARCH_SHARE = 1 / 3
_TIME_SHARES = {"plan": 0.3, "research": 0.6, "write": 0.85, "conclude": 0.95}


@dataclass
class Job:
    runtime: Runtime
    executor: str
    run_id: str
    dossier: Dossier
    begun: float
    # Searches that began before their step did, by what they search for.
    head_starts: dict[tuple[str, ...], asyncio.Task[Evidence]] = field(default_factory=dict)
    # Set by a stage whose result the user wants to review.
    review: Waiting | None = None
    # A run never pauses once it is writing, so these need no place in the dossier.
    allotted: dict[str, list[Passage]] = field(default_factory=dict)
    drafts: dict[str, Draft] = field(default_factory=dict)
    contradictions: list[Contradiction] = field(default_factory=list)
    follow_ups: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.peers = self.runtime.peers
        self.journal = Journal(self.runtime, self.executor, self.run_id)
        self._spent_before = sum(self.dossier.seconds.values())

    @property
    def preset(self) -> Preset:
        return preset_of(self.dossier)

    @property
    def is_quick(self) -> bool:
        return self.dossier.triage.depth == Run.QUICK

    @property
    def is_unsourced(self) -> bool:
        scope = self.dossier.brief.scope
        return self.dossier.triage.small_talk or not (scope.web or scope.workspaces)

    @property
    def passages_used(self) -> list[Passage]:
        """The conclusion's are left out, as they are only quotations from these."""
        return [p for part, some in self.allotted.items() if part != "conclusion" for p in some]

    def research_brief(self) -> Brief:
        brief = Brief()
        brief.CopyFrom(self.dossier.brief)
        budget = brief.spending.budget
        calls, tokens = budget.max_model_calls, budget.max_tokens
        budget.max_model_calls = int(calls * _RESEARCH_SHARE)
        budget.max_tokens = int(tokens * _RESEARCH_SHARE)
        budget.max_cost_usd *= _RESEARCH_SHARE
        # A share that rounds to 0 would mean no limit at all.
        brief.no_model |= bool(calls) > budget.max_model_calls or bool(tokens) > budget.max_tokens
        return brief

    def seconds_for(self, phase: str) -> float | None:
        """How long a call in this phase may take, if the run has a limit on its time."""
        if not (limit := self.dossier.request.budget.max_seconds):
            return None
        spent = self._spent_before + time.time() - self.begun
        return max(0.001, _TIME_SHARES[phase] * limit - spent)

    def falls_short(self, why: str) -> None:
        if why not in self.dossier.shortfalls:
            self.dossier.shortfalls.append(why)

    async def tell(self, stage: str, message: str, percent: int, *, warning: bool = False) -> None:
        turn = f"{self.dossier.plans}/{self.dossier.critiques}/{message[:300]}"
        event = progress(stage, message, percent, warning=warning)
        await self.journal.log({f"progress/{turn}".replace("\0", ""): event})

    async def report_agent(self, agent: Agent, occasion: str = "") -> None:
        news = f"{agent.state}/{agent.provider}/{agent.model}/{occasion}"
        await self.journal.log(
            {f"agent/{agent.id}/{self.dossier.plans}/{news}": Event(agent=agent)}
        )

    def drop_head_starts(self) -> None:
        for task in self.head_starts.values():
            task.cancel()
            task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        self.head_starts.clear()
