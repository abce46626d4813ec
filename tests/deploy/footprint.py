"""The memory and CPU of each pod, from which the chart's resources are set. Needs Linux.

    python -m tests.deploy.footprint [--runs 32]

The runs go at once, are watched over SSE and are exported as PDF. Then a long PDF and some scans
are added to a workspace, and searched. A pod's figures include the processes that it starts.
"""

import argparse
import asyncio
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.deploy.pods import running_release
from tests.services.file_parse.making import SENTENCES, pdf, picture
from tests.testbed import TOPIC, running_testbed

PAGES = 100


def use_by_pod(pods):
    """Each pod's resident MiB, and its CPU seconds so far."""
    processes = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            processes[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()

    def family(pid):
        children = [child for child, stat in processes.items() if int(stat[1]) == pid]
        return [processes[pid], *(stat for child in children for stat in family(child))]

    def use(stats):
        pages = sum(int(stat[21]) for stat in stats)
        ticks = sum(int(field) for stat in stats for field in stat[11:15])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20, ticks / os.sysconf("SC_CLK_TCK")

    return {part: use(family(pod.process.pid)) for part, pod in pods.items()}


async def measured(pods, work):
    """Each pod's most MiB during the work, and the CPU seconds that it spent on it."""
    working, samples = asyncio.ensure_future(work), [use_by_pod(pods)]
    while not working.done():
        await asyncio.wait([working], timeout=0.2)
        samples.append(use_by_pod(pods))
    await working
    return {
        part: (max(it[part][0] for it in samples), samples[-1][part][1] - samples[0][part][1])
        for part in pods
    }


async def research(http):
    request = {"question": TOPIC, "depth": "DEEP", "no_cache": True}
    run = f"/v1/runs/{(await http.post('/v1/runs', json=request)).raise_for_status().json()['id']}"
    (await http.get(f"{run}/events")).raise_for_status()
    (await http.get(f"{run}/export?format=pdf")).raise_for_status()
    return (await http.get(run)).json()["state"]


async def add_files(http, files):
    made = (await http.post("/v1/workspaces", json={"name": "files"})).raise_for_status()
    workspace = f"/v1/workspaces/{made.json()['id']}"
    (await http.post(f"{workspace}/documents", files=files, timeout=900)).raise_for_status()
    found = await http.post(f"{workspace}/search", json={"query": SENTENCES[0]})
    assert found.raise_for_status().json()["passages"]


def make_files():
    book = pdf(f"#for page in range({PAGES}) [= Chapter #page\n#lorem(450) #pagebreak()]")
    scans = {f"scan-{n}.png": picture(text) for n, text in enumerate(SENTENCES)}
    return [("files", file) for file in ({"book.pdf": book} | scans).items()]


async def main(runs, folder):
    files = make_files()
    async with (
        running_testbed(speed=1) as bed,
        running_release(folder, bed) as release,
        release.http() as http,
    ):
        idle = use_by_pod(release.pods)
        states = asyncio.gather(*(research(http) for _ in range(runs)))
        researching = await measured(release.pods, states)
        reading = await measured(release.pods, add_files(http, files))
    print(f"{states.result().count('COMPLETE')} of {runs} runs were complete.\n")
    print("| Pod | MiB when ready | MiB during runs | MiB during files | CPU seconds a run |")
    print("| --- | --- | --- | --- | --- |")
    for part, (memory, seconds) in researching.items():
        sizes = f"{idle[part][0]:.0f} | {memory:.0f} | {reading[part][0]:.0f}"
        print(f"| `{part}` | {sizes} | {seconds / runs:.3f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=32)
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args().runs, Path(scratch)))
