"""Ibid installed outside the checkout, as its users install it."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.gateway.cli.shell import ARTICLES, Shell

CHECKOUT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.timeout(900)
def test_a_wheel_holds_all_that_asking_and_serving_need(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    unignored = ("git", "ls-files", "--cached", "--others", "--exclude-standard")
    for name in run(*unignored, cwd=CHECKOUT).splitlines():
        if (CHECKOUT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, source / name)
    run(UV, "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert (site / "ibid_gateway/static/index.html").exists()

    # With -S the checkout is not on the path, while the libraries beside it still are.
    libraries = [entry for entry in sys.path if entry.endswith("site-packages")]
    variables = Shell(tmp_path).variables | {"PYTHONPATH": os.pathsep.join([str(site), *libraries])}
    question = "How many salmon returned to the River Orlen each year?"
    ask = (sys.executable, "-S", "-m", "ibid_gateway.cli", "ask", question, "--no-web")
    report = run(*ask, f"--file={ARTICLES}", "--format=html", env=variables, cwd=tmp_path)
    assert "24,000 salmon" in report
