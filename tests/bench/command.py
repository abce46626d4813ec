"""What it costs to install Ibid, and to run one command with no server."""

import asyncio
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.bench.processes import install, megabytes_in
from tests.gateway.cli.shell import ARTICLES, Shell
from tests.services.file_parse.making import pdf

CHECKOUT = Path(__file__).parents[2]
PAGES = 20


def paper():
    articles = [path.read_text() for path in sorted(ARTICLES.glob("*.txt"))] * 2
    quoted = (text.replace('"', "'").replace("\n", "\\n\\n") for text in articles[:PAGES])
    return pdf("\n#pagebreak()\n".join(f'#"{text}"' for text in quoted))


async def seconds(work):
    times = []
    for _ in range(5):
        started = time.monotonic()
        await work()
        times.append(time.monotonic() - started)
    return median(times)


async def alone(options):
    with tempfile.TemporaryDirectory() as name:
        shell = Shell(Path(name))
        (shell.folder / "paper.pdf").write_bytes(paper())

        async def ask():
            question = "How many salmon returned to the River Orlen each year?"
            done = await shell.run("ask", question, "--file=paper.pdf", "--no-web", "--no-cache")
            assert "24,000" in done.out, done.err

        def imported():
            command = [sys.executable, "-c", "from ibid import Client"]
            return asyncio.to_thread(subprocess.run, command, check=True)

        yield f"`ibid ask` on a {PAGES}-page PDF, no key, no server", f"{await seconds(ask):.1f} s"
        yield "`ibid --help`", f"{await seconds(lambda: shell.run('--help')):.2f} s"
        yield "`from ibid import Client`", f"{await seconds(imported):.2f} s"
        pinned = ("--constraint", CHECKOUT / "constraints.txt", CHECKOUT)
        await asyncio.to_thread(install, shell.folder / "venv", *pinned)
        yield "Installed, without models", f"{megabytes_in(shell.folder / 'venv'):.0f} MB"
