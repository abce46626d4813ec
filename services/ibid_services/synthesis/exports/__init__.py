"""A run's report as a file. Each format's libraries are imported when it is first asked for."""

import re
from importlib import import_module
from typing import NamedTuple

from ibid.errors import InvalidInput, WrongState
from ibid.v1.run_pb2 import Run
from ibid.v1.synthesis_pb2 import Export


class _Format(NamedTuple):
    module: str
    function: str
    media_type: str


_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_FORMATS = {
    "md": _Format("data", "as_markdown", "text/markdown; charset=utf-8"),
    "txt": _Format("text", "as_text", "text/plain; charset=utf-8"),
    "html": _Format("html", "as_html", "text/html; charset=utf-8"),
    "pdf": _Format("pdf", "as_pdf", "application/pdf"),
    "docx": _Format("word", "as_docx", _WORD),
    "csv": _Format("data", "as_csv", "text/csv; charset=utf-8"),
    "json": _Format("data", "as_json", "application/json"),
}
_NAME_CHARACTERS = 60


def render(run: Run, format: str) -> Export:
    """Blocks while it works. With no format, the report is Markdown."""
    extension = format.lower() or "md"
    if not (chosen := _FORMATS.get(extension)):
        raise InvalidInput(f"There is no format {format!r}.", f"Use one of {', '.join(_FORMATS)}.")
    if extension != "json" and not run.HasField("report"):
        raise WrongState(f"Run {run.id} has no report.", "Export a run that has ended with one.")
    write = getattr(import_module(f"{__name__}.{chosen.module}"), chosen.function)
    words = re.findall(r"[^\W_]+", (run.report.title or run.question).lower())
    name = "-".join(words)[:_NAME_CHARACTERS].rstrip("-") or "report"
    return Export(content=write(run), media_type=chosen.media_type, file_name=f"{name}.{extension}")
