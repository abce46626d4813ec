"""Where a report goes, and in what format."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from ibid.errors import IbidError, InvalidInput
from ibid_gateway.cli.terminal import CONTROL, Defused, plain, results, say

Format = Literal["md", "txt", "html", "pdf", "docx", "csv", "json"]

_BINARY = ("pdf", "docx")
_SPELLINGS = {"markdown": "md", "text": "txt", "htm": "html"}
_WIDEST = 100


@dataclass(frozen=True)
class Destination:
    format: str
    path: Path | None
    # Whether to lay Markdown out for reading instead of printing its source.
    rendered: bool

    def write(self, content: bytes) -> None:
        try:
            self._write(content)
        except BrokenPipeError:  # as after `| head`, which is nothing to complain of
            raise
        except OSError as error:
            place = self.path or "Standard output"
            raise IbidError(f"{place} cannot be written: {error.strerror}.") from None

    def _write(self, content: bytes) -> None:
        if self.path:
            self.path.write_bytes(content)
            say(f"Saved {self.path}.")
        elif self.rendered:
            from rich.markdown import Markdown

            report = Markdown(content.decode(), hyperlinks=False)
            results.print(Defused(report), width=min(results.width, _WIDEST))
        else:
            sys.stdout.buffer.write(content if self.format in _BINARY else self._printable(content))
            sys.stdout.buffer.flush()

    def _printable(self, content: bytes) -> bytes:
        """Also in a pipe, which may well end at a terminal."""
        text = content.decode()
        if self.format == "json":  # escaped and not dropped, so that offsets stay right
            text = CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
        return (plain(text).removesuffix("\n") + "\n").encode()


def choose_destination(format: str | None, path: Path | None) -> Destination:
    """Refuses now what would otherwise fail once the run had been paid for."""
    if path == Path("-"):
        path = None
    if path:
        _need_writable(path)
        format = format or _format_of(path)
    elif format in _BINARY and sys.stdout.isatty():
        raise InvalidInput(
            f"A {format.upper()} file cannot be shown in a terminal.", f"Add -o report.{format}."
        )
    return Destination(format or "md", path, rendered=not (format or path) and sys.stdout.isatty())


def _format_of(path: Path) -> str:
    """Markdown in a file called report.xlsx would pass for a broken spreadsheet."""
    suffix = path.suffix.lower().lstrip(".")
    format = _SPELLINGS.get(suffix, suffix) if suffix.isalpha() else "md"
    if format not in get_args(Format):
        raise InvalidInput(
            f"Ibid does not write .{suffix} files.",
            f"End the name in one of {', '.join(get_args(Format))}, or add --format.",
        )
    return format


def _need_writable(path: Path) -> None:
    existed = os.path.lexists(path)
    try:
        if not path.is_fifo():
            path.open("ab").close()
    except OSError as error:
        raise InvalidInput(
            f"{path} cannot be written: {error.strerror}.",
            "Give -o a file in a folder that exists and that you can write to.",
        ) from None
    if not existed:
        path.unlink()
