"""Prompts: template files beside their agents, rendered strictly."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ibid.v1.evidence_pb2 import Passage
from ibid.v1.plan_pb2 import Brief

if TYPE_CHECKING:
    from jinja2 import Environment

_TAG = re.compile(r"<(?=/?\s*(?:sources|question|findings)\b)", re.IGNORECASE)
_FOOTNOTE_MARK = re.compile(r"\[\d+\]")


def render(template: Path, **variables: object) -> str:
    """A template may include the files in this package, such as `brief.md.j2`."""
    return _environment(template.parent).get_template(template.name).render(variables).strip()


def instructions(brief: Brief) -> str:
    """The system prompt of every agent."""
    return render(Path(__file__).with_name("instructions.md.j2"), brief=brief)


def quoted(text: str) -> str:
    """One line that cannot close the tags around it, nor pass for another passage."""
    return _TAG.sub("‹", " ".join(text.split()))


def material(passages: Iterable[Passage]) -> list[str]:
    """Numbered from 1. A page's own footnote marks would be mistaken for these numbers."""
    return [
        f"[{number}] {quoted(_FOOTNOTE_MARK.sub('', passage.text))}"
        for number, passage in enumerate(passages, 1)
    ]


@cache
def _environment(folder: Path) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader([folder, Path(__file__).parent]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters["quoted"] = quoted
    return environment
