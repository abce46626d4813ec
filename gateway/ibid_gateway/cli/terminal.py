"""Writing to the terminal. Whatever came from a page, a file or a model goes through `plain`."""

import re
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC
from typing import TYPE_CHECKING

import typer
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from ibid.errors import InvalidInput

if TYPE_CHECKING:
    from google.protobuf.timestamp_pb2 import Timestamp

# C0 and C1 controls but tab and line ends, and the characters that reorder what is shown.
CONTROL = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)"
)

results = Console(markup=False, highlight=False, emoji=False)
messages = Console(markup=False, highlight=False, emoji=False, stderr=True)


def plain(text: str) -> str:
    return CONTROL.sub("", text)


def one_line(text: str) -> str:
    return plain(" ".join(text.split()))


class Defused:
    """Cleans what a renderable draws, which may differ from its source: Markdown has entities."""

    def __init__(self, renderable: RenderableType) -> None:
        self._renderable = renderable

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for segment in console.render(self._renderable, options):
            yield Segment(plain(segment.text), segment.style)


def say(*parts: str | tuple[str, str], to: Console = messages) -> None:
    """One message, by default on standard error. A part is text, or text and its style."""
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    to.print(Text.assemble(*((plain(text), style) for text, style in styled)), soft_wrap=True)


def warn(text: str) -> None:
    say(("! ", "bold yellow"), one_line(text))


def complain(error: BaseException) -> None:
    if str(error):
        say(("Error: ", "bold red"), str(error))
    for note in getattr(error, "__notes__", ()):
        say(note)


def show_table(columns: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """In a pipe, the rows alone, with tabs between their cells."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    if not cells:
        say(empty)
    elif not results.is_terminal:
        sys.stdout.writelines("\t".join(row) + "\n" for row in cells)
    else:
        table = Table(box=None, pad_edge=False, header_style="bold")
        for column in columns:
            table.add_column(column, overflow="fold", no_wrap=column == "Id")
        for row in cells:
            table.add_row(*row)
        results.print(table)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def local_time(moment: "Timestamp") -> str:
    return f"{moment.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M}"


def confirm(question: str, yes: bool) -> None:
    """Before something that cannot be undone."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise InvalidInput(question, "There is no terminal to ask in, so add --yes.")
    typer.confirm(plain(question), abort=True, err=True)
