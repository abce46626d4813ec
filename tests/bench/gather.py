"""Times the Gather calls of whole runs against a testbed, and says what they found.

    python -m tests.testbed --port 8900
    python -m tests.bench.gather http://127.0.0.1:8900 QUESTIONS.txt

A run is one call for the question and, a moment later, one for each section. The CPU time is this
process's, which holds retrieval and the library.
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median

from ibid.text.terms import terms
from ibid.text.words import folded
from ibid.v1.evidence_pb2 import Scope
from ibid.v1.retrieval_pb2 import GatherRequest
from tests.stack import as_user, running

SECTIONS = 6
PLAN_SECONDS = 2


async def one_run(retrieval, question, words):
    scope = Scope(run_id=f"run-{time.monotonic_ns()}", web=True, no_cache=True, language="en")

    async def call(focus, delay):
        await asyncio.sleep(delay)
        request = GatherRequest(
            scope=scope, question=question, focus=focus, queries=[focus or question], words=words
        )
        started = time.monotonic()
        return await retrieval.Gather(request), time.monotonic() - started

    keywords = [word for word in folded(question).split() if terms(word)] * 2
    step = max(1, len(keywords) // 2 // SECTIONS)
    foci = [" ".join(keywords[n * step : n * step + 3]) for n in range(SECTIONS)]
    sections = (call(focus, PLAN_SECONDS + n / 4) for n, focus in enumerate(foci))
    return await asyncio.gather(call("", 0), *sections)


async def main(testbed, questions, words):
    web = {"SEARXNG_URL": f"{testbed}/searxng", "IBID_FETCH_ALLOW": "127.0.0.1"}
    waits, costs = [], []
    with tempfile.TemporaryDirectory() as home, as_user():
        async with running(Path(home), ["retrieval", "library"], **web) as host:
            for question in questions:
                cpu = time.process_time()
                calls = await one_run(host.peers.retrieval, question, words)
                costs.append(time.process_time() - cpu)
                waits += [seconds for _, seconds in calls]
                titles = {s.snapshot_id: s.title for found, _ in calls for s in found.sources}
                distinct = {p.text: p.snapshot_id for found, _ in calls[1:] for p in found.passages}
                print(
                    f"{question[:50]}: {costs[-1]:.2f} s of CPU, {len(titles)} pages, "
                    f"{sum(len(text.split()) for text in distinct)} distinct words\n   ",
                    dict(Counter(map(titles.get, distinct.values())).most_common()),
                )
    print(f"A call: median {median(waits):.2f} s, slowest {max(waits):.2f} s.")
    print(f"A run: {mean(costs):.2f} s of CPU.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("testbed")
    parser.add_argument("questions", type=Path, help="one to a line")
    parser.add_argument("--words", type=int, default=1500, help="asked for by each call")
    options = parser.parse_args()
    asyncio.run(main(options.testbed, options.questions.read_text().splitlines(), options.words))
