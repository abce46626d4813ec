"""`ibid check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ibid.errors import InvalidInput
from ibid_gateway.cli.commands.options import Server
from ibid_gateway.cli.destination import choose_destination
from ibid_gateway.cli.interrupts import interruptible
from ibid_gateway.cli.session import connected
from ibid_gateway.cli.terminal import messages

_NEEDS = ("fact_check", "file_parse", "retrieval", "library", "model_gateway")


@interruptible
async def check(
    file: Annotated[
        Path | None,
        Argument(metavar="FILE", readable=False, help="A report in Markdown, DOCX or PDF."),
    ] = None,
    claim: Annotated[
        str | None, Option(metavar="TEXT", help="Research this one claim on the web instead.")
    ] = None,
    allow_uncertain: Annotated[
        bool, Option("--allow-uncertain", help="Exit with 0 unless a sentence is rejected.")
    ] = False,
    json: Annotated[bool, Option("--json", help="Print the AuditResponse as JSON.")] = False,
    server: Server = None,
) -> int:
    """Check someone else's report against what it cites, or one claim.

    Exits with 5 if a sentence is rejected, else with 3 if one could not be confirmed.
    """
    if (file is None) == (claim is None):
        raise InvalidInput("There must be one thing to check.", 'Name a file, or use --claim "…".')

    from ibid.client.files import find_files
    from ibid_gateway.cli.audits import exit_code, show_audit
    from ibid_gateway.cli.delivery import as_json

    find_files([file] if file else [])
    async with connected(server, _NEEDS, models=["reranker", "entailment"]) as client:
        with messages.status("Reading the sources and checking", spinner_style="cyan"):
            audit = await (client.audit(file) if file else client.verify(claim or ""))
    if json:
        choose_destination("json", None).write(as_json(audit))
    else:
        show_audit(audit)
    return exit_code(audit, allow_uncertain)
