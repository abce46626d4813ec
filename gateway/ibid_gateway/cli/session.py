"""Getting a command the services that it needs: a named server's, the data folder's, or its own."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from logging.handlers import RotatingFileHandler
from typing import TYPE_CHECKING

from ibid.errors import IbidError
from ibid.services import SERVICES
from ibid_gateway.cli.terminal import messages, say

if TYPE_CHECKING:
    from ibid import AsyncClient
    from ibid.rpc.peers import Peers
    from ibid.settings import Settings
    from ibid_gateway.cli.folder_lock import Visit
    from ibid_services.host import Host

_LOG_BYTES = 1 << 20
_LOCAL_PATIENCE_SECONDS = 15


@dataclass(frozen=True)
class Session:
    client: AsyncClient
    # Nothing works on a run that was made before this time: only `ibid serve` resumes one.
    working_since: float = 0


@asynccontextmanager
async def session(
    server: str | None,
    needs: Collection[str] = SERVICES,
    *,
    models: Collection[str] = (),
    verbose: bool = False,
) -> AsyncIterator[Session]:
    """`needs` and `models` are the services and local models to have, should nobody serve them."""
    from ibid import AsyncClient
    from ibid.client.discovery import default_key, with_scheme
    from ibid.settings import load_settings

    settings = load_settings(server=server)
    if settings.server:
        key = default_key(settings, settings.server)
        async with AsyncClient(settings.server, key, tls_ca=settings.tls_ca) as client:
            yield Session(client)
        return
    async with _local(settings, {*needs, "accounts"}, models, verbose) as local:
        addresses = with_scheme(settings, local.addresses)
        key = default_key(settings, addresses)
        async with AsyncClient(
            addresses, key, tls_ca=settings.tls_ca, patience=_LOCAL_PATIENCE_SECONDS
        ) as client:
            holder = None if settings.database_url else local.holder  # others may share PostgreSQL
            yield Session(client, holder.started if holder and holder.one_shot else 0)


@asynccontextmanager
async def connected(
    server: str | None, needs: Collection[str] = SERVICES, *, models: Collection[str] = ()
) -> AsyncIterator[AsyncClient]:
    async with session(server, needs, models=models) as opened:
        yield opened.client


@asynccontextmanager
async def as_service(settings: Settings, needs: Collection[str]) -> AsyncIterator[Peers]:
    """Stubs that show the installation's token, and so call only this installation."""
    from ibid.rpc.peers import Peers

    async with _local(settings, needs, models=(), verbose=False) as local:
        if local.holder and not local.holder.one_shot:
            say(("Asking the running server, which has the settings that it started with.", "dim"))
        peers = Peers(settings, local.addresses)
        try:
            yield peers
        finally:
            await peers.close()


@asynccontextmanager
async def _local(
    settings: Settings, needs: Collection[str], models: Collection[str], verbose: bool
) -> AsyncIterator[Visit]:
    from ibid.client.discovery import Published
    from ibid.home import open_home
    from ibid_gateway.cli.downloads import fetch_models, preload
    from ibid_gateway.cli.folder_lock import visit

    home = open_home(settings)
    here = [name for name in SERVICES if name in needs and name not in settings.peers]
    if models and not Published.read(home):
        await fetch_models(models)
    start = partial(_own_host, settings, here, verbose)
    async with (
        visit(home, start, hold="orchestrator" in here) as arrived,
        AsyncExitStack() as stack,
    ):
        if arrived.host and "reranker" in models:  # it loads while files are read or a search runs
            stack.callback(asyncio.create_task(preload("reranker")).cancel)
        yield arrived


@asynccontextmanager
async def _own_host(settings: Settings, services: list[str], verbose: bool) -> AsyncIterator[Host]:
    from ibid_services.host import run_host

    async with AsyncExitStack() as stack:
        with messages.status("Starting", spinner_style="cyan"):
            _start_logging(settings, verbose)
            host = await stack.enter_async_context(run_host(settings, services, one_shot=True))
        try:
            yield host
        except IbidError as error:
            if error.reason == IbidError.reason and not verbose:
                error.add_note(f"The log is {settings.home / 'commands.log'}.")
            raise


def _start_logging(settings: Settings, verbose: bool) -> None:
    """The terminal is for progress, so the log goes to the data folder unless it is asked for."""
    from ibid.telemetry import start_telemetry

    start_telemetry(settings, "ibid")
    logging.captureWarnings(True)
    root = logging.getLogger()
    path = settings.home / "commands.log"
    handler = (
        _TerminalHandler()
        if verbose
        else RotatingFileHandler(path, "a", _LOG_BYTES, backupCount=1, encoding="utf-8", delay=True)
    )
    handler.setFormatter(root.handlers[0].formatter)
    root.handlers[0] = handler


class _TerminalHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say((self.format(record), "dim"))
