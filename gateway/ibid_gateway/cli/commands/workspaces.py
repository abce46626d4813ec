"""`ibid workspaces`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ibid.errors import NotFound, UnreadableFile
from ibid_gateway.cli.commands.options import Server, Yes
from ibid_gateway.cli.exits import ExitCode
from ibid_gateway.cli.interrupts import interruptible
from ibid_gateway.cli.session import connected
from ibid_gateway.cli.terminal import (
    confirm,
    counted,
    local_time,
    one_line,
    results,
    say,
    show_table,
)

app = Typer(help="Keep collections of files for runs to search.")

Name = Annotated[str, Argument(metavar="NAME", help="The workspace's name.")]

_NEEDS = ("library", "file_parse")


@app.command("list")
@interruptible
async def list_workspaces(server: Server = None) -> None:
    """List workspaces."""
    async with connected(server, _NEEDS) as client:
        rows = [
            (w.name, w.documents, w.passages, w.runs, w.relations, w.id)
            async for w in client.workspaces()
        ]
    columns = ("Name", "Files", "Passages", "Runs", "Relations", "Id")
    show_table(columns, rows, "There are no workspaces: `ibid workspaces add` makes one.")


@app.command()
@interruptible
async def create(name: Name, server: Server = None) -> None:
    """Make an empty workspace."""
    async with connected(server, _NEEDS) as client:
        say(f"Made the workspace {(await client.create_workspace(name)).name}.")


@app.command()
@interruptible
async def add(
    name: Name,
    paths: Annotated[
        list[Path], Argument(metavar="PATH", readable=False, help="Files and folders.")
    ],
    server: Server = None,
) -> int:
    """Add or update files, making the workspace if it is new."""
    from ibid.client.files import find_files
    from ibid_gateway.cli.uploads import file_statuses

    files = find_files(paths)
    async with connected(server, _NEEDS, models=["embedder"]) as client:
        try:
            workspace = await client.workspace(name)
        except NotFound:
            workspace = await client.create_workspace(name)
            say(f"Made the workspace {workspace.name}.")
        with file_statuses(len(files)) as show:
            documents = await client.add_files(workspace.id, paths, show)
    read = sum(document.status != document.UNREADABLE for document in documents)
    if not read:
        raise UnreadableFile("No file could be read.", "Each one's line above says why.")
    say(f"{read:,} of {counted(len(documents), 'file')} can be searched in {workspace.name}.")
    return ExitCode.OK if read == len(documents) else ExitCode.INCOMPLETE


@app.command()
@interruptible
async def show(name: Name, server: Server = None) -> None:
    """List a workspace's files."""
    async with connected(server, _NEEDS) as client:
        rows = [
            (d.file_name, d.pages or "", d.passages, local_time(d.added), d.problem)
            async for d in client.documents((await client.workspace(name)).id)
        ]
    show_table(("File", "Pages", "Passages", "Added", "Problem"), rows, "It has no files.")


@app.command()
@interruptible
async def search(
    name: Name,
    query: Annotated[str, Argument(metavar="QUERY", help="A question or keywords.")],
    limit: Annotated[int, Option(min=1, max=200, metavar="N", help="How many passages.")] = 5,
    server: Server = None,
) -> int:
    """Print the passages that best fit a query."""
    async with connected(server, _NEEDS, models=["embedder", "reranker"]) as client:
        passages = await client.search((await client.workspace(name)).id, query, limit)
    for passage in passages:
        place = one_line(passage.file_name) + (f", page {passage.page}" if passage.page else "")
        say((place, "bold"), (f"  {passage.score:.2f}", "dim"), to=results)
        say(one_line(passage.text), "\n", to=results)
    if not passages:
        say("No passage fits.")
    return ExitCode.OK if passages else ExitCode.NO_EVIDENCE


@app.command()
@interruptible
async def remove(
    name: Name,
    file: Annotated[str, Argument(metavar="FILE", help="As `ibid workspaces show` names it.")],
    server: Server = None,
) -> None:
    """Take a file out of a workspace."""
    async with connected(server, _NEEDS) as client:
        workspace = await client.workspace(name)
        ids = {d.file_name: d.id async for d in client.documents(workspace.id)}
        if file not in ids:
            raise NotFound(f"{name} has no file {file}.", "`ibid workspaces show` names them.")
        await client.delete_document(workspace.id, ids[file])
    say(f"Removed {file}.")


@app.command()
def delete(name: Name, yes: Yes = False, server: Server = None) -> None:
    """Erase a workspace, with its files and its graph."""
    confirm(f"Erase the workspace {name} for good?", yes)
    _delete(name, server)


@interruptible
async def _delete(name: str, server: str | None) -> None:
    async with connected(server, _NEEDS) as client:
        await client.delete_workspace((await client.workspace(name)).id)
    say(f"Erased the workspace {name}.")
