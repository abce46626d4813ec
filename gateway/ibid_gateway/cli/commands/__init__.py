"""The tree of commands."""

import typer

from ibid_gateway.cli.commands import ask, serve

app = typer.Typer(
    help="Research reports in which every sentence was checked against the passage it cites.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they can show variables, which can hold keys
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(ask.ask)
app.command()(serve.serve)
