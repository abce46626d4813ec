"""The `ibid` command as a user runs it: a process, in a pipe or on a terminal."""

import asyncio
import os
import pty
import re
import sys
import termios
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.stack import environment

ARTICLES = Path(__file__).parents[2] / "testbed/articles"
COMMAND = (sys.executable, "-m", "ibid_gateway.cli")

# Makes standard input the controlling terminal and all three streams, then runs the command.
_LOG_IN = (
    sys.executable,
    "-Sc",
    "import os,sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])",
)
_INHERITED = re.compile(r"PATH|HOME|LANG|LC_.*|TMPDIR|XDG_.*|HF_.*|SSL_.*|.*_CA_BUNDLE")


@dataclass
class Done:
    code: int
    out: str
    err: str

    def rows(self):
        return [line.split("\t") for line in self.out.splitlines()]


class Shell:
    def __init__(self, folder, **variables):
        self.folder, self.home = folder, folder / "home"
        inherited = {k: v for k, v in os.environ.items() if _INHERITED.fullmatch(k)}
        self.variables = inherited | environment(self.home, **variables)

    async def run(self, *arguments, stdin=b"", **variables):
        async with self.started(*arguments, stdin=PIPE, **variables) as process:
            return await ended(process, stdin)

    @asynccontextmanager
    async def started(self, *arguments, stdin=DEVNULL, wrapper=(), **variables):
        process = await asyncio.create_subprocess_exec(
            *wrapper,
            *COMMAND,
            *arguments,
            env=self.variables | variables,
            cwd=self.folder,
            stdin=stdin,
            stdout=PIPE,
            stderr=PIPE,
        )
        try:
            yield process
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()

    @asynccontextmanager
    async def serving(self):
        async with self.started("serve", "--port=0", "--grpc-port=0") as process:
            yield Server(process, await read_until(process.stdout, "Sign in"))

    @asynccontextmanager
    async def on_terminal(self, *arguments):
        ours, theirs = pty.openpty()
        xterm = {"TERM": "xterm", "COLUMNS": "100"}
        try:
            async with self.started(*arguments, stdin=theirs, wrapper=_LOG_IN, **xterm) as process:
                yield Terminal(process, ours, theirs)
        finally:
            asyncio.get_running_loop().remove_reader(ours)
            os.close(ours)
            os.close(theirs)


class Server:
    def __init__(self, process, banner):
        self.process, self.banner = process, banner
        self.grpc = re.search(r"gRPC +(\S+)", banner)[1]
        self.url, self.token = re.search(r"(\S+)/#sign-in=(\S+)", banner).groups()


class Terminal:
    def __init__(self, process, ours, theirs):
        self.process, self._ours, self._theirs = process, ours, theirs
        self._written, self._more = b"", asyncio.Event()
        os.set_blocking(ours, False)
        asyncio.get_running_loop().add_reader(ours, self._read)

    def _read(self):
        with suppress(BlockingIOError):
            while data := os.read(self._ours, 1 << 16):
                self._written += data
                self._more.set()

    @property
    def written(self):
        self._read()
        return self._written.decode(errors="replace")

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self._theirs)[3] & termios.ECHO)

    async def shows(self, text):
        async with asyncio.timeout(90):
            while text not in self.written:
                self._more.clear()
                await self._more.wait()

    def type(self, keys):
        os.write(self._ours, keys.encode())


async def ended(process, stdin=None):
    out, err = await process.communicate(stdin)
    assert b"Traceback" not in err, err.decode()
    return Done(process.returncode, out.decode(), err.decode())


async def read_until(stream, text):
    """All that was written, up to the end of the line that holds `text`."""
    read = ""
    while text not in read:
        line = await stream.readline()
        assert line, f"no {text!r} in {read!r}"
        read += line.decode()
    return read
