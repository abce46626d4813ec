"""A run's log as the one-call API's `status` and `agent_status` events."""

from collections.abc import Iterator

from ibid.v1.report_pb2 import Section
from ibid.v1.run_pb2 import Agent, Event
from ibid_gateway.http.failures import Json

Update = tuple[str, Json]

STARTED, PLANNED, RESEARCHING, CONCLUDING, SAVING = 5, 10, 18, 80, 95
_MILESTONES = [
    (STARTED, "status", 1, "Reading the question"),
    (PLANNED, "plan_ready", 1, "The plan is ready"),
    (15, "models_assigned", 1, "Each section has its agent"),
    (RESEARCHING, "status", 2, "Researching the sections"),
    (70, "phase_complete", 2, "The sections are written"),
    (CONCLUDING, "status", 3, "Concluding"),
    (SAVING, "status", 3, "Putting the report together"),
]
_STATUSES = {
    Agent.SEARCHING: "searching",
    Agent.WRITING: "synthesizing",
    Agent.DONE: "complete",
    Agent.FAILED: "failed",
}


class Progress:
    """A run's stages overlap, and these events come in one fixed order."""

    def __init__(self, plan_only: bool) -> None:
        self.agents: dict[str, Agent] = {}
        self._last = PLANNED if plan_only else SAVING
        self._percent = 0
        self._body: list[str] = []
        self._held: list[Update] = []

    def updates(self, event: Event) -> Iterator[Update]:
        match event.WhichOneof("kind"):
            case "progress" if event.progress.warning:
                yield "status", {"type": "warning", "message": event.progress.message}
            case "progress" if event.progress.stage == "conclude":
                yield from self.reach(CONCLUDING)
            case "plan":
                yield from self.reach(RESEARCHING)
            case "outline":
                body = (Section.KIND_UNSPECIFIED, Section.ANSWER)
                self._body = [each.id for each in event.outline.sections if each.kind in body]
                yield from self.reach(RESEARCHING)
            case "agent":
                self.agents[event.agent.id] = event.agent
                if event.agent.id != "plan" and event.agent.state in _STATUSES:
                    self._held.append(_agent_update(event.agent))
            case "finished":
                yield from self.reach(SAVING)
        if self._percent >= RESEARCHING:
            yield from self._held
            self._held.clear()

    def reach(self, goal: int) -> Iterator[Update]:
        """Every milestone up to this one that has not been sent."""
        for percent, kind, phase, status in _MILESTONES:
            if self._percent < percent <= min(goal, self._last):
                self._percent = percent
                data: Json = {"type": kind, "phase": phase, "percent": percent, "status": status}
                yield "status", data | (self._counts() if kind == "phase_complete" else {})

    def _counts(self) -> Json:
        states = [self.agents[each].state for each in self._body if each in self.agents]
        done = states.count(Agent.DONE)
        return {"completedSections": done, "failedSections": len(self._body) - done}


def _agent_update(agent: Agent) -> Update:
    return "agent_status", {
        "type": "agent_update",
        "sectionId": agent.id,
        "agentRole": agent.role,
        "status": _STATUSES[agent.state],
        "wordCount": agent.words,
        "sourcesFound": agent.sources,
        "confidence": round(agent.confidence, 3),
    }
