"""The tree of commands."""

from collections import defaultdict
from typing import Any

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
app.command(cls=_InSections)(ask.ask)
app.command()(serve.serve)
app.command()(check.check)
for command in (operating.models, operating.doctor, operating.mcp, operating.migrate):
    app.command()(command)
app.add_typer(runs.app, name="runs")
app.add_typer(workspaces.app, name="workspaces")
app.add_typer(users.app, name="users")
app.add_typer(keys.app, name="keys")
