"""The tree of commands."""

from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from ibid_gateway.cli.commands import ask, check, keys, operating, runs, serve, users, workspaces


class _InSections(TyperCommand):
    """Plain help that keeps each option under its panel's title."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            usual = f"{parameter.param_type_name.capitalize()}s"
            title = getattr(parameter, "rich_help_panel", None) or usual
            sections[title].append(parameter.get_help_record(ctx))
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


app = typer.Typer(
    help="Research reports in which every sentence was checked against the passage it cites.",
    no_args_is_help=True,
    rich_markup_mode=None,  # plain help starts in half the time
    pretty_exceptions_enable=False,  # they can show variables, which can hold keys
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"ibid {version('ibid-research')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _add_group(name: str, group: typer.Typer, listing: Callable[[], None]) -> None:
    """Its name alone stands for its `list` command."""

    @group.callback(invoke_without_command=True)
    def by_default(context: typer.Context) -> None:
        if not context.invoked_subcommand:
            listing()

    app.add_typer(group, name=name)


app.command(cls=_InSections)(ask.ask)
app.command()(serve.serve)
app.command()(check.check)
for command in (operating.models, operating.doctor, operating.mcp, operating.migrate):
    app.command()(command)
_add_group("runs", runs.app, runs.list_runs)
_add_group("workspaces", workspaces.app, workspaces.list_workspaces)
_add_group("users", users.app, users.list_users)
_add_group("keys", keys.app, keys.list_keys)
