"""Gets models into the user's cache folder. Once one is there, the network is never used for it."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable

from ibid.local_models.catalogue import MODELS, ModelUnavailable

_QUIET_HUB = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}


def missing(names: Iterable[str] = MODELS) -> list[str]:
    return [name for name in names if not MODELS[name].folder.exists()]


def fetch(name: str, on_progress: Callable[[int, int], object] = lambda done, total: None) -> None:
    """Blocks until the model is in the cache. `on_progress` gets bytes downloaded, and in all."""
    if not missing([name]):
        return
    # -P keeps files in the working directory from being imported.
    command = [sys.executable, "-P", "-m", "ibid.local_models.convert", name]
    with tempfile.TemporaryFile("w+", errors="replace") as complaints:
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=complaints, env=os.environ | _QUIET_HUB
        ) as child:
            for line in child.stdout or ():
                on_progress(*map(int, line.split()))
        if child.returncode:
            complaints.seek(0)
            cause = complaints.read().strip().rpartition("\n")[2] or "the conversion was stopped"
            model = MODELS[name]
            raise ModelUnavailable(
                f"The {name} model {model.repository} could not be fetched ({cause}).",
                "Check that huggingface.co, or a mirror set in HF_ENDPOINT, can be reached, or "
                f"copy {model.folder} from a machine that has it.",
            )
