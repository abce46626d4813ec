"""Prints one table of speed and memory: `make bench ARGS="--peers single gateway"`."""

import argparse
import asyncio
from pathlib import Path

from tests.bench import command, gateway, gpt_researcher, index, parsing, reports, web_app
from tests.testbed import TOPIC


async def listed(rows):
    for row in await rows:
        yield row


PARTS = {
    "single": reports.single,
    "troubled": reports.troubled,
    "crowded": reports.crowded,
    "command": command.alone,
    "gateway": lambda options: listed(gateway.rows(options.peers)),
    "parsing": lambda options: listed(parsing.rows()),
    "index": lambda options: listed(index.rows()),
    "web_app": lambda options: listed(web_app.rows()),
}


async def main(options):
    parts = [PARTS[name] for name in options.parts or PARTS]
    if options.peers and reports.single in parts:
        parts.insert(parts.index(reports.single) + 1, gpt_researcher.rows)
    print("| What | Measured |\n| --- | --- |")
    for part in parts:
        async for what, value in part(options):
            print(f"| {what} | {value} |", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default all")
parser.add_argument("--peers", action="store_true", help="also GPT Researcher and LiteLLM")
parser.add_argument("--corpus", type=Path, help="the simulated web: JSON lines of id, title, text")
parser.add_argument(
    "--topics",
    type=lambda path: Path(path).read_text().splitlines(),
    default=[TOPIC],
    help="a file of questions that the corpus answers, one to a line",
)
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part called {min(unknown)}")
asyncio.run(main(arguments))
