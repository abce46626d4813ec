"""Write docs/cli.md from the commands, and docs/configuration.md from the settings."""

# ruff: noqa: E501 (the rows of a Markdown table cannot be wrapped)

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ibid.settings import Settings
from ibid.settings.loading import variable_for
from ibid_gateway.cli.commands import app

ROOT = Path(__file__).resolve().parents[1]

_GENERATED = "<!-- Written by scripts/generate_docs.py. Change that, or the code, and run it. -->"

_CLI = """\
# The command line

```sh
ibid ask "What do these papers disagree on?" --file papers/ --no-web
ibid ask "How do heat pumps do below -20 °C?" --depth pro --review-plan -o report.pdf
ibid workspaces add contracts ~/contracts && ibid ask "Which renew in May?" --workspace contracts
ibid check draft.docx --allow-uncertain
```

Results go to standard output, and progress to standard error. In a terminal the report is laid out
for reading; in a pipe it is Markdown, and a list is rows of tab-separated cells. Control characters
are removed from both. `-o` saves the export unchanged. `ibid --install-completion` sets up the shell.
`ibid runs`, `workspaces`, `users` and `keys` on their own stand for their `list` command.

## Where a command runs

| When | The command uses |
| --- | --- |
| `--server` or `IBID_SERVER` is set | that server, with `IBID_API_KEY`. `models`, `doctor`, `mcp` and `migrate` ignore it |
| `ibid serve` runs on the same `IBID_HOME` | that server, as the owner, and so its keys and settings |
| another command runs there | that command's services, which stay until both are done |
| none of these | services of its own. Their log is `commands.log` in the data folder |

`ibid serve` waits for commands that are using the data folder. Only it resumes a run that a crash
interrupted.

## While a run goes

| In a terminal | Does |
| --- | --- |
| a line of text | steers the run; at a review, says what to change |
| Enter | ends a review |
| `stop` | writes the report from what has been found |
| Ctrl-C | cancels the run, as do `kill` and closing the terminal. In `runs watch`, leaves it going |

Typing needs Linux or macOS. It is off when the output goes to another program, unless a review was
asked for.

## Exit codes

| Code | Meaning |
| --- | --- |
| 0 | success |
| 1 | the run failed or was cancelled, a server could not be reached, or `doctor` found a problem |
| 2 | a wrong argument, file, setting or key |
| 3 | a partial result: a report with gaps, files that could not be added, or unconfirmed sentences in `check` |
| 4 | no evidence was found |
| 5 | `check` rejected a sentence, or found the claim contradicted |
| 130 | Ctrl-C |
"""

_CONFIGURATION = """\
# Configuration

Flags beat the environment, which beats `.env`, which beats `ibid.toml`. Both files are read from the
working directory. In a variable, a list is comma-separated, a key of a table follows `__`, and an
empty value counts as unset. An unknown `IBID_` variable or `ibid.toml` key is an error.

```sh
# .env
NVIDIA_API_KEY=nvapi-...
IBID_SEARCH=searxng,wikipedia
```

```toml
# ibid.toml
search = ["searxng", "wikipedia"]
retention_days = 90
```

Traces are exported when `OTEL_EXPORTER_OTLP_ENDPOINT` is set in the environment. The other
`OTEL_` variables mean what the OpenTelemetry specification says.
"""


def pages() -> dict[Path, str]:
    commands = _commands(typer.main.get_command(app), "ibid", None)
    groups = (_group(group) for group in Settings.__bases__ if group.model_fields)
    return {
        ROOT / "docs/cli.md": "\n".join([f"{_GENERATED}\n", _CLI, "## Commands\n", *commands]),
        ROOT / "docs/configuration.md": "\n".join([f"{_GENERATED}\n", _CONFIGURATION, *groups]),
    }


def _commands(command: Any, name: str, parent: Any) -> Iterator[str]:
    context = command.context_class(
        command, info_name=name, parent=parent, terminal_width=100, **command.context_settings
    )
    if not hasattr(command, "commands"):
        yield f"### {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from _commands(child, child_name, context)


def _group(group: type[BaseModel]) -> str:
    rows = [
        f"| `{variable_for(name)}` | `{name}` | {_default(field)} | {_cell(field.description)} |"
        for name, field in group.model_fields.items()
    ]
    header = ["| Variable | In `ibid.toml` | Default | Meaning |", "| --- | --- | --- | --- |"]
    title = group.__module__.rpartition(".")[2].replace("http", "HTTP")
    summary = sys.modules[group.__module__].__doc__
    return "\n".join([f"## {title[0].upper()}{title[1:]}\n", f"{summary}\n", *header, *rows, ""])


def _default(field: FieldInfo) -> str:
    """One that is computed differs between machines, so its description has to give it."""
    default = None if field.default_factory else field.default
    if isinstance(default, bool):
        return f"`{str(default).lower()}`"
    if isinstance(default, list | tuple):
        default = ",".join(map(str, default))
    return "" if default in (None, "", {}) else f"`{_cell(str(default))}`"


def _cell(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
