"""`ibid runs`."""

from asyncio import CancelledError
from contextlib import aclosing
from typing import Annotated

from typer import Argument, Option, Typer

from ibid.errors import WrongState
from ibid_gateway.cli.commands.options import Output, OutputFormat, Server, Verbose, Yes
from ibid_gateway.cli.destination import choose_destination
from ibid_gateway.cli.interrupts import interruptible
from ibid_gateway.cli.keyboard import has_keyboard, shares_keyboard
from ibid_gateway.cli.session import connected, session
from ibid_gateway.cli.terminal import confirm, local_time, say, show_table

app = Typer(help="List, show, watch, export, cancel and delete runs.")

RunId = Annotated[str, Argument(metavar="RUN", help="The run's id.")]


@app.command("list")
@interruptible
async def list_runs(
    query: Annotated[str, Argument(metavar="TEXT", help="Only questions that hold this.")] = "",
    limit: Annotated[int, Option(min=1, metavar="N", help="How many to list.")] = 20,
    server: Server = None,
) -> None:
    """List runs, newest first."""
    rows = []
    async with connected(server) as client, aclosing(client.runs(query)) as runs:
        async for run in runs:
            state = run.State.Name(run.state).lower()
            rows.append((run.id, local_time(run.created), state, run.question))
            if len(rows) == limit:
                break
        show_table(("Id", "Asked", "State", "Question"), rows, "There are no such runs.")


@app.command()
@interruptible
async def show(run_id: RunId, server: Server = None) -> int:
    """Print a run's report, and how it ended."""
    from ibid_gateway.cli.delivery import deliver

    async with connected(server) as client:
        return await deliver(client, await client.run(run_id), choose_destination(None, None))


@app.command()
@interruptible
async def watch(run_id: RunId, server: Server = None, verbose: Verbose = False) -> int:
    """Follow a run to its end, steering it as in `ibid ask`. Ctrl-C leaves it going."""
    from ibid_gateway.cli.delivery import ACTIVE, deliver
    from ibid_gateway.cli.following import follow

    async with session(server, verbose=verbose) as opened:
        client, run = opened.client, await opened.client.run(run_id)
        if run.state in ACTIVE and run.created.ToNanoseconds() / 1e9 < opened.working_since:
            raise WrongState(
                f"Run {run.id} was interrupted, and nothing is working on it.",
                f"`ibid serve` resumes it, and `ibid runs cancel {run.id}` ends it.",
            )
        if run.state in ACTIVE:
            typing = has_keyboard() and not shares_keyboard()
            try:
                run = await follow(client, run.id, typing=typing, verbose=verbose)
            except CancelledError as interruption:
                interruption.add_note(f"The run goes on: `ibid runs cancel {run.id}` stops it.")
                raise
        return await deliver(client, run, choose_destination(None, None))


@app.command()
@interruptible
async def export(
    run_id: RunId, format: OutputFormat = None, output: Output = None, server: Server = None
) -> None:
    """Write a run's report in any format."""
    destination = choose_destination(format, output)
    async with connected(server) as client:
        destination.write(await client.export(run_id, destination.format))


@app.command()
@interruptible
async def cancel(run_id: RunId, server: Server = None) -> None:
    """Stop a run and its spending."""
    async with connected(server) as client:
        run = await client.cancel(run_id)
        say(f"Run {run.id} is {run.State.Name(run.state).lower()}.")


@app.command()
def delete(
    run_ids: Annotated[list[str], Argument(metavar="RUN", help="The runs' ids.")],
    yes: Yes = False,
    server: Server = None,
) -> None:
    """Erase runs, with their reports, snapshots and attached files."""
    confirm(f"Erase {', '.join(run_ids)} for good?", yes)
    _delete(run_ids, server)


@interruptible
async def _delete(run_ids: list[str], server: str | None) -> None:
    async with connected(server) as client:
        for run_id in run_ids:
            await client.delete(run_id)
            say(f"Erased run {run_id}.")
