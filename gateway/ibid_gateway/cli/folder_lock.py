"""Deciding which process serves a data folder, since two orchestrators on SQLite would repeat
each other's steps.

The *holder* has `host.lock` and publishes its addresses. Every other command is a *guest*, which
calls the holder and has a lock of its own in `guests/`. Arriving and leaving both happen behind
`door.lock`, so a guest never meets a holder that is half started or half gone. All are the
operating system's locks, which a crash releases.
"""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from filelock import FileLock, Timeout

from ibid.client.discovery import Published
from ibid.errors import BadSetting, WrongState
from ibid_gateway.cli.terminal import say

if TYPE_CHECKING:
    from ibid_services.host import Host

_POLL_SECONDS = 0.05
_STAYING = "Another ibid command is using this one's services. Waiting for it; Ctrl-C stops both."


@dataclass(frozen=True)
class Visit:
    # The process that serves the folder, which may be this one.
    holder: Published | None = None
    # The services that were started here, if any.
    host: Host | None = None

    @property
    def addresses(self) -> dict[str, str]:
        if self.host:
            return self.host.peers.addresses
        return self.holder.addresses if self.holder else {}


@asynccontextmanager
async def visit(
    home: Path,
    start: Callable[[], AbstractAsyncContextManager[Host]],
    *,
    hold: bool,
    one_shot: bool = True,
) -> AsyncIterator[Visit]:
    """Joins the folder's holder. With none, calls `start`, and becomes the holder if `hold`."""
    lock, guests = FileLock(home / "host.lock"), home / "guests"
    async with AsyncExitStack() as stay:
        async with _door(home):
            if not _acquire(lock):
                guests.mkdir(exist_ok=True)
                stay.enter_context(FileLock(guests / f"{uuid4().hex}.lock"))
                _any_alive(guests)  # only to tidy up
                arrived = Visit(holder=_holder(home))
            else:
                Published.withdraw(home)  # what a holder that crashed left behind
                if hold:
                    arrived = await stay.enter_async_context(_holding(home, lock, start, one_shot))
                else:
                    lock.release()
                    arrived = Visit()
        if not arrived.holder:
            arrived = Visit(host=await stay.enter_async_context(start()))
        yield arrived


@asynccontextmanager
async def _holding(
    home: Path,
    lock: FileLock,
    start: Callable[[], AbstractAsyncContextManager[Host]],
    one_shot: bool,
) -> AsyncIterator[Visit]:
    async with AsyncExitStack() as closed_door, AsyncExitStack() as held:
        held.callback(lock.release)
        started, host = time.time(), await held.enter_async_context(start())
        holder = Published(os.getpid(), one_shot, started, dict(host.peers.addresses))
        held.callback(Published.withdraw, home)
        holder.write(home)
        try:
            yield Visit(holder, host)
        finally:
            await closed_door.enter_async_context(_door(home, once_alone=one_shot))


@asynccontextmanager
async def _door(home: Path, *, once_alone: bool = False) -> AsyncIterator[None]:
    door, told = FileLock(home / "door.lock"), False
    while True:
        if _acquire(door):
            if not (once_alone and _any_alive(home / "guests")):
                break
            door.release()
            if not told:
                say((_STAYING, "dim"))
                told = True
        await asyncio.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        door.release()


def _any_alive(guests: Path) -> bool:
    """Also clears away the files of guests that have gone. Only called behind the door."""
    alive = False
    for path in guests.glob("*.lock"):
        if _acquire(lock := FileLock(path)):
            lock.release()
            path.unlink(missing_ok=True)
        else:
            alive = True
    return alive


def _acquire(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    except OSError as error:
        raise BadSetting(
            f"{lock.lock_file} cannot be written: {error.strerror}.",
            "Set IBID_HOME to a folder that you can write to.",
        ) from None
    return True


def _holder(home: Path) -> Published:
    if published := Published.read(home):
        return published
    raise WrongState(
        f"Another process holds {home / 'host.lock'}, and has not said where it listens.",
        "Try again in a moment, or stop it.",
    )
