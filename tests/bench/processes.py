"""What a process has used, from Linux's /proc, and peers in environments of their own."""

import os
import re
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

UV = (sys.executable, "-m", "uv", "--quiet")


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid, *, peak=False):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{'VmHWM' if peak else 'VmRSS'}:\s+(\d+)", status)[1]) / 1024


def install(folder, *requirements):
    subprocess.run([*UV, "venv", "--clear", "--python", sys.executable, folder], check=True)
    subprocess.run([*UV, "pip", "install", "--python", folder, *requirements], check=True)


def peer(name, version, extras=""):
    """The folder of its environment, which is made in the user's cache the first time."""
    folder = user_cache_path("ibid") / "peers" / f"{name}-{version}"
    if not any(folder.glob(f"lib/*/site-packages/*-{version}.dist-info")):
        install(folder, f"{name}{extras}=={version}")
    return folder


def megabytes_in(folder):
    return sum(path.lstat().st_size for path in folder.rglob("*")) / 2**20
