"""Whole reports from one `ibid serve`, against the testbed at its real pace."""

import asyncio
import tempfile
import time
from contextlib import asynccontextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from ibid import AsyncClient
from ibid.v1.run_pb2 import Run
from tests.bench.processes import cpu_seconds, megabytes
from tests.gateway.cli.shell import Shell
from tests.gateway.http import door
from tests.research import eventually, length_of
from tests.stack import OWNER_KEY
from tests.testbed import running_testbed


class Timed(NamedTuple):
    accepted: float
    first_sentence: float
    total: float
    run: Run


class Rig:
    def __init__(self, bed, shell, server, ibid, http, topics):
        self.bed, self.shell, self.pid = bed, shell, server.process.pid
        self.ibid, self.http, self.topics = ibid, http, topics

    async def timed(self, topic, **options):
        options = {"depth": "deep", "words": 1200, "no_cache": True} | options
        started, firsts = time.monotonic(), {}
        run = await self.ibid.start(topic, **options)
        async for event in self.ibid.events(run.id):
            firsts.setdefault("any", time.monotonic() - started)
            if event.HasField("sentence"):
                firsts.setdefault("sentence", time.monotonic() - started)
        assert event.finished.state == Run.COMPLETE, (
            event.finished.report.gaps,
            event.finished.error,
        )
        return Timed(firsts["any"], firsts["sentence"], time.monotonic() - started, event.finished)

    async def many(self, runs, at_once, **options):
        turns = asyncio.Semaphore(at_once)

        async def one(topic):
            async with turns:
                return await self.timed(topic, **options)

        return await asyncio.gather(*map(one, islice(cycle(self.topics), runs)))


@asynccontextmanager
async def rig(options, **variables):
    with tempfile.TemporaryDirectory() as folder:
        async with running_testbed(speed=1, corpus=options.corpus) as bed:
            shell = Shell(Path(folder), **bed.one_model() | variables)
            async with (
                shell.serving() as server,
                AsyncClient(server.grpc, OWNER_KEY) as ibid,
                door.client(server.url, OWNER_KEY) as http,
            ):

                async def ready():
                    return (await http.get("/readyz")).is_success

                await eventually(ready)
                yield Rig(bed, shell, server, ibid, http, options.topics)


async def single(options):
    async with rig(options) as on:
        before = cpu_seconds(on.pid)
        await asyncio.sleep(10)
        idle = 10 * (cpu_seconds(on.pid) - before)
        yield "Idle server, models loaded", f"{megabytes(on.pid):.0f} MB, {idle:.1f}% of a core"

        before, runs = cpu_seconds(on.pid), await on.many(3, 1)
        words, usages = fmean(length_of(t.run) for t in runs), [t.run.usage for t in runs]
        calls = fmean(usage.model_calls for usage in usages)
        tokens = fmean(usage.prompt_tokens + usage.completion_tokens for usage in usages)
        pages = fmean(len(t.run.report.receipt.read) for t in runs)
        yield f"DEEP, {words:,.0f} words, over gRPC", f"{median(t.total for t in runs):.1f} s"
        yield "  its first checked sentence", f"{median(t.first_sentence for t in runs):.1f} s"
        yield "  submitted to first event", f"{1000 * median(t.accepted for t in runs):.0f} ms"
        yield "  what it takes", f"{calls:.0f} calls, {tokens:,.0f} tokens, {pages:.0f} pages"
        yield "  the server's CPU", f"{(cpu_seconds(on.pid) - before) / 3:.2f} s"

        topic, started = on.topics[0], time.monotonic()
        request = {"question": topic, "depth": "DEEP", "words": 1200, "no_cache": True}
        await door.finished(on.http, (await door.post(on.http, "/v1/runs", request))["id"])
        yield "  over HTTP and SSE", f"{time.monotonic() - started:.1f} s"
        started = time.monotonic()
        done = await on.shell.run("ask", topic, "--depth=deep", "--words=1200", "--no-cache")
        assert done.code == 0, done.err
        yield "  from the shell, through the server", f"{time.monotonic() - started:.1f} s"

        replay = await on.timed(topic, no_cache=False)
        assert replay.run.cached
        yield "A cached replay, every event", f"{1000 * replay.total:.0f} ms"
        quick = await on.many(3, 1, depth="quick", words=0)
        yield "QUICK, first checked sentence", f"{median(t.first_sentence for t in quick):.1f} s"
        for depth, asked in (("deep", 4200), ("pro", 2000)):
            timed = await on.timed(on.topics[-1], depth=depth, words=asked)
            what = f"{depth.upper()}, {length_of(timed.run):,} words of {asked:,} asked for"
            yield what, f"{timed.total:.1f} s, {timed.run.usage.model_calls} calls"


async def troubled(options):
    async with rig(options) as on:
        await on.bed.control(rules=[{"fault": "stall", "probability": 0.1, "seconds": 60}])
        totals = sorted(timed.total for timed in await on.many(20, 2))
        yield "With 10% of model calls stalling, p95 of 20", f"{totals[18]:.1f} s"
        await on.bed.control(rules=[{"fault": "rpm", "limit": 40}])
        started, (first, *_) = time.monotonic(), await on.many(8, 1)
        yield (
            "Under 40 requests a minute, one report; eight in a row",
            f"{first.total:.1f} s; {time.monotonic() - started:.0f} s",
        )


async def crowded(options):
    async with rig(options) as on:
        for runs in (20, 200, 200):
            before, slowest = cpu_seconds(on.pid), max(t.total for t in await on.many(runs, runs))
            cpu = (cpu_seconds(on.pid) - before) / runs
            memory = f"peak {megabytes(on.pid, peak=True):.0f} MB, then {megabytes(on.pid):.0f} MB"
            yield f"{runs} reports at once, the slowest", f"{slowest:.1f} s"
            yield "  CPU for each; memory", f"{cpu:.2f} s; {memory}"
