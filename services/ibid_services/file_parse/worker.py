"""A process that reads one file after another for the service, and ends when the service does."""

import json
import logging
import math
import os
import resource
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from queue import SimpleQueue

from ibid.errors import IbidError, TooLarge
from ibid_services.file_parse.document import MEGABYTE, Job
from ibid_services.file_parse.reading import replies
from ibid_services.file_parse.wire import Frame, Kind, read_frame

_GRACE_SECONDS = 5
_NESTING = 6000  # old HTML leaves tags open, and so nests very deeply


def main(memory_megabytes: int, scratch: str) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (memory_megabytes * MEGABYTE,) * 2)
    sys.setrecursionlimit(_NESTING)
    tempfile.tempdir = scratch
    logging.disable()  # parsers remark on every flaw, and quote the file as they do
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not land among the frames
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(inbox, scratch), daemon=True).start()
    while True:
        job = Job(**json.loads(inbox.get()))
        # The service enforces the limit. This ends an orphan that is stuck in native code.
        signal.alarm(math.ceil(job.max_seconds) + _GRACE_SECONDS)
        output.writelines(frame.packed() for frame in _answer(job, inbox.get()))
        output.flush()
        signal.alarm(0)


def _listen(inbox: SimpleQueue[bytes], scratch: str) -> None:
    """The pipe closes when the service ends, however it ends."""
    try:
        while frame := read_frame(sys.stdin.buffer):
            inbox.put(frame.body)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        os.killpg(os.getpid(), signal.SIGKILL)


def _answer(job: Job, data: bytes) -> Iterator[Frame]:
    try:
        for reply in replies(data, job):
            yield Frame(Kind.REPLY, reply.SerializeToString())
        yield Frame(Kind.DONE)
    except Exception as failure:
        error = _explained(failure, job)
        yield Frame(Kind.FAILED, json.dumps([error.reason, str(error)]).encode())


def _explained(failure: Exception, job: Job) -> IbidError:
    match failure:
        case IbidError():
            return failure
        case MemoryError():
            return TooLarge(
                f"{job.name} needs more memory than one file may take.",
                "Split it, or raise IBID_FILE_MEMORY_MEGABYTES.",
            )
        case ImportError():
            return IbidError(
                f"The reader of {job.name} cannot start: {failure}.", "Reinstall Ibid."
            )
    # Parsers meet damage with errors of every type.
    return job.damaged()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
