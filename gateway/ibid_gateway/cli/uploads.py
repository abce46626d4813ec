"""Showing what became of each file while they are read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn

from ibid.v1.library_pb2 import Document
from ibid_gateway.cli.terminal import counted, messages, one_line, say


@contextmanager
def file_statuses(total: int) -> Iterator[Callable[[Document], None]]:
    columns = (SpinnerColumn(style="cyan"), "Reading files", BarColumn(), MofNCompleteColumn())
    with Progress(
        *columns, console=messages, transient=True, disable=not messages.is_terminal
    ) as bars:
        bar = bars.add_task("", total=total)

        def show(document: Document) -> None:
            say(*_status(document))
            bars.advance(bar)

        yield show


def _status(document: Document) -> list[str | tuple[str, str]]:
    name, problem = one_line(document.file_name), one_line(document.problem)
    if document.status == Document.UNREADABLE:
        return [("✗ ", "red"), name, (f"  not read: {problem}", "red")]
    if document.status == Document.UNCHANGED:
        return [("= ", "dim"), name, ("  unchanged", "dim")]
    size = [counted(document.pages, "page")] if document.pages else []
    detail = ", ".join([*size, counted(document.passages, "passage")])
    partly = f"  {problem}" if problem else ""
    return [("✓ ", "green"), name, (f"  {detail}", "dim"), (partly, "yellow")]
