"""Lines typed while the live view is being drawn, which shows them in place of the echo."""

import asyncio
import codecs
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ibid_gateway.cli.terminal import messages

_KEY = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.)?|.", re.DOTALL)  # an arrow key is a sequence


class Keyboard:
    def __init__(self) -> None:
        self.typed = ""
        self.lines: asyncio.Queue[str] = asyncio.Queue()

    def press(self, keys: str) -> None:
        for key in _KEY.findall(keys):
            if key in "\r\n":
                self.lines.put_nowait(self.typed.strip())
                self.typed = ""
            elif key in "\x7f\b":
                self.typed = self.typed[:-1]
            elif key == "\x15":  # Ctrl-U
                self.typed = ""
            elif key == "\x17":  # Ctrl-W
                self.typed = re.sub(r"\S*\s*$", "", self.typed, count=1)
            elif key.isprintable():
                self.typed += key


def has_keyboard() -> bool:
    """A job in the background would be stopped for reading it."""
    if sys.platform == "win32" or not (os.isatty(0) and messages.is_interactive):
        return False
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def shares_keyboard() -> bool:
    """Whether the output goes to a program, such as a pager, that may be reading keys too."""
    return stat.S_ISFIFO(os.fstat(1).st_mode)


@contextmanager
def listening() -> Iterator[Keyboard]:
    import termios
    import tty

    keyboard, loop, before = Keyboard(), asyncio.get_running_loop(), termios.tcgetattr(0)
    decoder = codecs.getincrementaldecoder(sys.stdin.encoding)("ignore")

    def read() -> None:
        try:
            keys = os.read(0, 1024)
        except OSError:
            keys = b""
        if keys:
            keyboard.press(decoder.decode(keys))
        else:  # the terminal has gone
            loop.remove_reader(0)

    tty.setcbreak(0)
    loop.add_reader(0, read)
    try:
        yield keyboard
    finally:
        loop.remove_reader(0)
        if os.isatty(0):
            # Flushing keeps a half-typed line from being run by the shell.
            termios.tcsetattr(0, termios.TCSAFLUSH, before)
