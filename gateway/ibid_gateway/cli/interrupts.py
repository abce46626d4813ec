"""Running a command's coroutine so that a signal unwinds it instead of cutting it off."""

import asyncio
import signal
import sys
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec

from ibid_gateway.cli.terminal import complain

P = ParamSpec("P")

_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def interruptible(command: Callable[P, Coroutine[Any, Any, int | None]]) -> Callable[P, None]:
    """What the coroutine returns is the exit code. Ctrl-C, `kill` and a hang-up each cancel it."""

    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        raise SystemExit(int(asyncio.run(_until_signalled(command(*args, **kwargs))) or 0))

    return run


async def _until_signalled(work: Coroutine[Any, Any, int | None]) -> int | None:
    loop, task, received = asyncio.get_running_loop(), asyncio.create_task(work), []

    def cancel(number: int, _frame: object) -> None:
        received.append(number)
        loop.call_soon_threadsafe(task.cancel)

    for stop in _STOPS:
        if signal.getsignal(stop) != signal.SIG_IGN or stop.name != "SIGHUP":  # as under nohup
            signal.signal(stop, cancel)
    try:
        return await task
    except asyncio.CancelledError as interruption:
        if not received:
            raise
        complain(interruption)
        sys.stdout.flush()
        # Dying of the signal tells a shell to stop its loop or script too.
        signal.signal(received[0], signal.SIG_DFL)
        signal.raise_signal(received[0])
        raise
