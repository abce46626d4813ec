"""The live view of a run: its stage, its agents, and the sentences as they pass the checker."""

import time
from collections import Counter

from rich.console import Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Column, Table
from rich.text import Text

from ibid.v1.report_pb2 import Claim
from ibid.v1.run_pb2 import Agent, Event, Waiting
from ibid_gateway.cli.keyboard import Keyboard
from ibid_gateway.cli.terminal import counted, messages, one_line

MARKS = {
    Claim.SUPPORTED: ("✓", "green"),
    Claim.UNCERTAIN: ("?", "yellow"),
    Claim.ANALYSIS: ("~", "blue"),
    Claim.UNSOURCED: ("·", "magenta"),
    Claim.REJECTED: ("✗", "red"),
}
_SENTENCES_SHOWN = 3
_OTHER_LINES = 10


class Board:
    """Updated on the event loop and drawn by Rich's thread, so drawing works on copies."""

    def __init__(self, keyboard: Keyboard | None = None) -> None:
        self.waiting: Waiting | None = None
        self._keyboard, self._started = keyboard, time.monotonic()
        self._spinner = Spinner("dots", style="cyan")
        self._message, self._percent, self._sources = "Starting", 0, 0
        self._headings: dict[str, str] = {}
        self._agents: dict[str, Agent] = {}
        self._claims: dict[tuple[str, int], Claim] = {}

    def take(self, event: Event) -> None:
        match event.WhichOneof("kind"):
            case "progress":
                self.waiting, self._percent = None, max(self._percent, event.progress.percent)
                if not event.progress.warning:
                    self._message = event.progress.message
            case "waiting":
                self.waiting, self._message = event.waiting, "Waiting for your review"
            case "plan" | "outline" as kind:
                self._headings |= {s.id: s.heading for s in getattr(event, kind).sections}
            case "agent":
                self._agents[event.agent.id] = event.agent
            case "source":
                self._sources += 1
            case "sentence" | "verdict" as kind:
                claim = getattr(event, kind)
                self._claims[claim.section, claim.position] = claim
            case "section_reset":
                gone = event.section_reset.section
                self._claims = {at: c for at, c in self._claims.items() if c.section != gone}

    def __rich__(self) -> RenderableType:
        claims = list(self._claims.values())
        parts: list[RenderableType] = [Text(), self._stage()]
        if not self.waiting:
            parts.append(self._agent_rows(claims))
            if claims:
                parts += [Text(), *map(_sentence, claims[-_SENTENCES_SHOWN:])]
            if self._sources:
                parts += [
                    Text(),
                    _clipped(f"  {counted(self._sources, 'source')}  ", tally(claims)),
                ]
        if self._keyboard:
            parts += [Text(), self._prompt(self._keyboard.typed)]
        return Group(*parts)

    def _stage(self) -> Table:
        row = Table.grid(
            Column(width=1), Column(ratio=1, no_wrap=True), Column(width=20), Column(width=10),
            padding=(0, 1), expand=True,
        )  # fmt: skip
        row.add_row(
            Text("?", "bold cyan") if self.waiting else self._spinner,
            Text(one_line(self._message), "bold"),
            ProgressBar(completed=self._percent, complete_style="cyan"),
            Text(f"{self._percent:3}% {time.monotonic() - self._started:3.0f}s", "dim"),
        )
        return row

    def _agent_rows(self, claims: list[Claim]) -> Table:
        rows = Table.grid(
            Column(width=1), Column(width=1),
            Column(no_wrap=True, max_width=messages.width * 2 // 5), Column(ratio=1, no_wrap=True),
            padding=(0, 1), expand=True,
        )  # fmt: skip
        written = Counter(claim.section for claim in claims)
        for agent in list(self._agents.values())[-max(1, messages.height - _OTHER_LINES - 2) :]:
            ended = {Agent.DONE: Text("✓", "green"), Agent.FAILED: Text("✗", "red")}
            heading = self._headings.get(agent.id) or agent.id.replace("_", " ").capitalize()
            doing = Text(f" {one_line(_doing(agent, written[agent.id]))}", "dim")
            rows.add_row("", ended.get(agent.state, self._spinner), Text(one_line(heading)), doing)
        return rows

    def _prompt(self, typed: str) -> Text:
        if self.waiting:
            hint = "Enter to go on, or say what to change; `stop` writes from what there is"
        else:
            hint = "Type to steer; `stop` writes from what there is; Ctrl-C cancels"
        prompt = Text.assemble(("› ", "bold cyan"), typed, (" ", "reverse"))
        return prompt if typed else _clipped(prompt, (hint, "dim"))


def tally(claims: list[Claim]) -> Text:
    counts = Counter(claim.verdict for claim in claims)
    return Text("  ").join(
        Text(f"{mark} {counts[verdict]} {Claim.Verdict.Name(verdict).lower()}", colour)
        for verdict, (mark, colour) in MARKS.items()
        if counts[verdict]
    )


def _doing(agent: Agent, sentences: int) -> str:
    if agent.state == Agent.FAILED:
        return agent.problem
    facts = [
        {Agent.SEARCHING: "searching", Agent.WRITING: "writing"}.get(agent.state),
        counted(agent.sources, "source") if agent.sources else None,
        counted(sentences, "sentence") if sentences else None,
        agent.model + (" (fallback)" if agent.fallback else ""),
    ]
    return " · ".join(filter(None, facts))


def _sentence(claim: Claim) -> Text:
    mark, colour = MARKS[claim.verdict]
    return _clipped((f"  {mark} ", colour), (one_line(claim.text), "dim"))


def _clipped(*parts: str | Text | tuple[str, str]) -> Text:
    return Text.assemble(*parts, no_wrap=True, overflow="ellipsis")
