"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ibid_gateway.cli.destination import Format

Server = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="A server's gRPC address, host:port or https://host:port. Set IBID_API_KEY too.",
    ),
]
OutputFormat = Annotated[
    Format | None,
    Option(
        "--format",
        metavar="FORMAT",
        case_sensitive=False,
        help="md, txt, html, pdf, docx, csv or json. By default the suffix of -o, else md.",
    ),
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="PATH", readable=False, help="Save the report in this file."),
]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Also show every step and source, and the log.")
]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
