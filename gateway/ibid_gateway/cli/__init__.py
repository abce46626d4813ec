"""The `ibid` command.

`commands` only declares and converts. It imports gRPC, the settings and the services when a command
runs and not before, which is what keeps `--help` and completion quick.
"""

import gc
import os
import sys
from io import TextIOWrapper

from ibid.errors import IbidError, InvalidInput
from ibid_gateway.cli.commands import app
from ibid_gateway.cli.terminal import complain

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    # gRPC's core writes straight to standard error what Ibid reports in better words.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # NumPy's work here is small, and its idle threads would spin on cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Start-up makes a great many objects and frees almost none, so collecting often is a waste.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a terminal that is not UTF-8
    try:
        app(prog_name="ibid")
    except UnicodeEncodeError:
        _fail(InvalidInput("An argument is not UTF-8 text.", "Check the terminal's encoding."))
    except IbidError as error:
        _fail(error)
    finally:
        gc.freeze()  # nor is there any point in collecting them on the way out


def _fail(error: IbidError) -> None:
    complain(error)
    raise SystemExit(error.exit_code)
