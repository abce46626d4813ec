"""The programs that the deployment tests drive, from `.tools/bin` in the checkout or from PATH."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.postgres import TOOLS

ROOT = Path(__file__).parents[2]


def program(name):
    """Skips the test if it is missing."""
    if found := shutil.which(name, path=TOOLS) or shutil.which(name):
        return found
    pytest.skip(f"{name} is not installed; .ci/run shows how to install it")


def run(name, *arguments, stdin="", **variables):
    """It sees none of the developer's variables, so neither their keys nor their cluster."""
    return subprocess.run(
        [program(name), *arguments],
        input=stdin,
        env={"PATH": os.environ["PATH"], "KUBECONFIG": os.devnull} | variables,
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=120,
    )


def output(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
