"""The frames that pass between the service and a worker: a kind, a length and a body.

The service sends a JOB and a FILE. The worker answers with REPLY frames and DONE, or with FAILED.
"""

import struct
from enum import IntEnum
from typing import IO, NamedTuple

HEADER = struct.Struct("!BQ")


class Kind(IntEnum):
    JOB = 1  # a `Job`, as JSON
    FILE = 2
    REPLY = 3  # a `ParseResponse`
    DONE = 4
    FAILED = 5  # a reason and a message, as JSON


class Frame(NamedTuple):
    kind: Kind
    body: bytes = b""

    def packed(self) -> bytes:
        return HEADER.pack(self.kind, len(self.body)) + self.body


def read_frame(stream: IO[bytes]) -> Frame | None:
    """None at the end of the stream."""
    if len(header := stream.read(HEADER.size)) < HEADER.size:
        return None
    kind, length = HEADER.unpack(header)
    return Frame(Kind(kind), stream.read(length))
