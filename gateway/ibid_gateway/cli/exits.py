"""The exit codes that tell of a result. Those of failures are in `ibid.errors`."""

from enum import IntEnum


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    INCOMPLETE = 3
    NO_EVIDENCE = 4
    REJECTED = 5
