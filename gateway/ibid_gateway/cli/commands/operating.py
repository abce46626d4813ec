"""`ibid models`, `doctor`, `mcp` and `migrate`, which work on this installation alone."""

from asyncio import shield
from typing import Annotated

from typer import Option

from ibid.services import SERVICES
from ibid_gateway.cli.interrupts import interruptible
from ibid_gateway.cli.session import as_service
from ibid_gateway.cli.terminal import say


@interruptible
async def models(
    offered: Annotated[
        bool, Option("--offered", help="Instead, ask each provider for all that it offers.")
    ] = False,
) -> int:
    """Show which models are tried for each role, in order."""
    from ibid.settings import load_settings
    from ibid_gateway.cli.diagnosis import show_models

    async with as_service(load_settings(), ["model_gateway"]) as peers:
        return await show_models(peers, offered)


@interruptible
async def doctor() -> int:
    """Try each key, model, search back end and program. Says what to fix."""
    from ibid.settings import load_settings
    from ibid_gateway.cli.diagnosis import diagnose

    async with as_service(load_settings(), ["model_gateway", "retrieval", "file_parse"]) as peers:
        return await diagnose(peers)


@interruptible
async def mcp() -> None:
    """Serve the Model Context Protocol on standard input and output."""
    from ibid.client.discovery import default_key
    from ibid.settings import load_settings
    from ibid_gateway.mcp import serve_stdio

    settings = load_settings()
    async with as_service(settings, SERVICES) as peers:
        # Shielded, as a read of standard input cannot be cancelled, and would outlast a signal.
        await shield(serve_stdio(peers, default_key(settings, peers.addresses)))


@interruptible
async def migrate() -> None:
    """Bring every service's tables up to date. Starting a service does so too."""
    from ibid.settings import load_settings
    from ibid_services.host import open_database

    settings = load_settings()
    for service in SERVICES:
        (await open_database(settings, service)).close()
    say("The tables are up to date.")
