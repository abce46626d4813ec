"""The tree of commands."""

import typer

from ibid_gateway.cli.commands import ask, check, keys, operating, runs, serve, users, workspaces

app = typer.Typer(
    help="Research reports in which every sentence was checked against the passage it cites.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they can show variables, which can hold keys
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(ask.ask)
app.command()(serve.serve)
app.command()(check.check)
for command in (operating.models, operating.doctor, operating.mcp, operating.migrate):
    app.command()(command)
app.add_typer(runs.app, name="runs")
app.add_typer(workspaces.app, name="workspaces")
app.add_typer(users.app, name="users")
app.add_typer(keys.app, name="keys")
