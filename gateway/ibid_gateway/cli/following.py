"""Following a run to its end: showing its events, and passing on what the user types."""

import asyncio
from contextlib import ExitStack, aclosing
from datetime import UTC

from rich.live import Live

from ibid import AsyncClient
from ibid.errors import IbidError
from ibid.v1.run_pb2 import Agent, Event, Run, Waiting
from ibid_gateway.cli.board import Board
from ibid_gateway.cli.keyboard import Keyboard, listening
from ibid_gateway.cli.terminal import messages, one_line, say, warn


async def follow(client: AsyncClient, run_id: str, *, typing: bool, verbose: bool) -> Run:
    with ExitStack() as stack:
        keyboard = stack.enter_context(listening()) if typing else None
        board = Board(keyboard)
        if keyboard:
            stack.callback(asyncio.create_task(_relay(keyboard, board, client, run_id)).cancel)
        if messages.is_interactive:
            live = Live(board, console=messages, transient=True, refresh_per_second=10)
            stack.enter_context(live)
        async with aclosing(client.events(run_id)) as events:
            async for event in events:
                board.take(event)
                _log(event, verbose)
    return await client.run(run_id)


async def _relay(keyboard: Keyboard, board: Board, client: AsyncClient, run_id: str) -> None:
    while True:
        line = await keyboard.lines.get()
        if line:
            say(("› ", "cyan"), line)
        try:
            if line.lower() == "stop":
                await client.finish(run_id)
            elif board.waiting:
                await client.proceed(run_id, line)
            elif line:
                await client.steer(run_id, line)
        except IbidError as error:
            warn(str(error))


def _log(event: Event, verbose: bool) -> None:
    """The lines that stay on the screen. Without a live view, they are all the progress."""
    match event.WhichOneof("kind"):
        case "progress" if event.progress.warning:
            warn(event.progress.message)
        case "progress" if verbose or not messages.is_interactive:
            say((f"{event.progress.percent:3}% ", "dim"), one_line(event.progress.message))
        case "waiting":
            _show_review(event.waiting)
        case "source" if verbose:
            source = event.source
            say((one_line(f"[{source.number}] {source.title} {source.url}"), "dim"))
        case "finding" if verbose:
            say((one_line(f"Found: {event.finding.text}"), "dim"))
        case "agent" if verbose and event.agent.state in (Agent.DONE, Agent.FAILED):
            agent = event.agent
            ending = agent.problem or f"{agent.words} words in {agent.seconds:.1f} s"
            say((one_line(f"{agent.id}: {ending} {agent.model}"), "dim"))


def _show_review(waiting: Waiting) -> None:
    if waiting.gate == Waiting.PLAN:
        say(("\nPlan: ", "bold cyan"), (one_line(waiting.plan.title), "bold"))
        for number, section in enumerate(waiting.plan.sections, 1):
            say(f"  {number}. {one_line(section.heading)}", (f"  {section.words} words", "dim"))
            say((f"     {one_line('; '.join(section.queries))}", "dim"))
        for question in waiting.plan.clarifying_questions:
            say(("  ? ", "cyan"), one_line(question))
    else:
        say(("\nGaps so far:" if waiting.gaps else "\nThe critic found no gaps.", "bold cyan"))
        for gap in waiting.gaps:
            say(f"  - {one_line(gap)}")
    expiry = waiting.expires_at.ToDatetime(UTC).astimezone()
    say((f"The run goes on by itself at {expiry:%H:%M}.", "dim"))
