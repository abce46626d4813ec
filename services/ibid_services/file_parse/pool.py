"""Worker processes, so that a file which crashes or hangs a parser costs only itself."""

import asyncio
import json
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from dataclasses import asdict, dataclass
from tempfile import TemporaryDirectory
from typing import IO

from ibid.errors import IbidError, TooLarge, UnreadableFile
from ibid_services.file_parse.document import MEGABYTE, Job
from ibid_services.file_parse.wire import HEADER, Frame, Kind

# A worker handles strangers' bytes with native code, so it is shown no keys.
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONPATH", "TESSDATA_PREFIX")
# A process keeps the memory that it once needed, so one that has read a large file is retired.
_RETIRE_AFTER_BYTES = 8 * MEGABYTE


class Pool:
    """Starts workers as they are needed, and keeps them for the next file."""

    def __init__(self, size: int, memory_megabytes: int) -> None:
        self._slots, self._memory_megabytes = asyncio.Semaphore(size), memory_megabytes
        self._idle: list[_Worker] = []
        self._closed = False

    async def read(self, job: Job, upload: IO[bytes], replies: IO[bytes]) -> None:
        """Writes the file's REPLY frames to `replies`."""
        async with self._slots:
            worker, reusable = await self._take(), False
            try:
                async with asyncio.timeout(job.max_seconds):
                    await worker.read(job, upload, replies)
                reusable = upload.tell() + replies.tell() < _RETIRE_AFTER_BYTES
            except TimeoutError:
                raise TooLarge(
                    f"{job.name} took more than {job.max_seconds:g} seconds to read.",
                    "Split it, or raise IBID_FILE_MAX_SECONDS.",
                ) from None
            except (asyncio.IncompleteReadError, ConnectionError):
                raise UnreadableFile(
                    f"{job.name} is damaged, or needs more than {self._memory_megabytes:,} MB "
                    "of memory: its reader stopped.",
                    "Save a new copy, split it, or raise IBID_FILE_MEMORY_MEGABYTES.",
                ) from None
            finally:
                if reusable and not self._closed:
                    self._idle.append(worker)
                else:
                    await worker.stop()

    async def close(self) -> None:
        self._closed = True
        while self._idle:
            await self._idle.pop().stop()

    async def _take(self) -> "_Worker":
        while self._idle:
            if (worker := self._idle.pop()).process.returncode is None:
                return worker
            await worker.stop()
        return await _Worker.start(self._memory_megabytes)


@dataclass
class _Worker:
    process: Process
    scratch: TemporaryDirectory[str]

    @classmethod
    async def start(cls, memory_megabytes: int) -> "_Worker":
        scratch = TemporaryDirectory(prefix="ibid-reader-", ignore_cleanup_errors=True)
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        # A fresh interpreter, since gRPC's threads do not survive a fork. With -P, nothing in
        # the user's folder can pose as a module.
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.worker"),
            *(str(memory_megabytes), scratch.name),
            stdin=PIPE,
            stdout=PIPE,
            limit=MEGABYTE,
            env=inherited | {"OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
        )
        return cls(process, scratch)

    async def read(self, job: Job, upload: IO[bytes], replies: IO[bytes]) -> None:
        stdin, stdout = self.process.stdin, self.process.stdout
        assert stdin and stdout
        stdin.write(Frame(Kind.JOB, json.dumps(asdict(job)).encode()).packed())
        stdin.write(HEADER.pack(Kind.FILE, upload.seek(0, os.SEEK_END)))
        upload.seek(0)
        while chunk := upload.read(MEGABYTE):
            stdin.write(chunk)
            await stdin.drain()
        while True:
            kind, length = HEADER.unpack(await stdout.readexactly(HEADER.size))
            body = await stdout.readexactly(length)
            if kind == Kind.DONE:
                return
            if kind == Kind.FAILED:
                reason, message = json.loads(body)
                raise IbidError.named(reason)(message)
            replies.write(Frame(Kind.REPLY, body).packed())

    async def stop(self) -> None:
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)  # and any tesseract that it started
        self.scratch.cleanup()
        await self.process.communicate()
