"""Ibid as several `ibid serve` processes on loopback, and a client that outlasts any of them."""

import asyncio
import itertools
import signal
from contextlib import asynccontextmanager, suppress
from uuid import uuid4

import httpx

from tests.gateway.cli.shell import COMMAND, Shell
from tests.gateway.http.door import client, events_of
from tests.research import eventually
from tests.stack import OWNER_KEY, free_port
from tests.testbed import TOPIC


class Replica:
    def __init__(self, parts, log):
        self.parts, self.log, self.process = parts, log, None
        self.port, self.grpc_port = free_port(), free_port()

    async def start(self, variables):
        flags = [f"--only={','.join(self.parts)}", f"--port={self.port}"]
        with self.log.open("a") as log:
            self.process = await asyncio.create_subprocess_exec(
                *(*COMMAND, "serve", *flags, f"--grpc-port={self.grpc_port}"),
                env=variables,
                cwd=self.log.parent,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    async def stop(self, how=signal.SIGKILL):
        with suppress(ProcessLookupError):
            self.process.send_signal(how)
        return await self.process.wait()


class Cluster:
    def __init__(self, folder, groups, variables):
        self.replicas = [
            Replica(parts, folder / f"{number}-{parts[0]}.log")
            for number, parts in enumerate(groups)
        ]
        services = {part for parts in groups for part in parts} - {"gateway"}
        peers = {f"IBID_PEERS__{name.upper()}": self._address_of(name) for name in services}
        self.variables = Shell(folder, **peers | variables).variables
        self.doors = [
            client(f"http://127.0.0.1:{door.port}", OWNER_KEY) for door in self.running("gateway")
        ]
        self._turns = itertools.cycle(self.doors)

    def running(self, part):
        return [replica for replica in self.replicas if part in replica.parts]

    def _address_of(self, service):
        return "ipv4:" + ",".join(f"127.0.0.1:{r.grpc_port}" for r in self.running(service))

    async def ready(self):
        async def everywhere():
            for replica in self.replicas:
                assert replica.process.returncode is None, replica.log.read_text()
            with suppress(httpx.TransportError):
                return all([(await door.get("/readyz")).is_success for door in self.doors])
            return False

        await eventually(everywhere)

    async def submit(self, question=TOPIC, **request):
        """Tries one gateway after another, under one `request_id`."""
        body = {"question": question, "depth": "DEEP", "request_id": uuid4().hex, "no_cache": True}
        while True:
            with suppress(httpx.TransportError):
                reply = await next(self._turns).post("/v1/runs", json=body | request)
                if reply.status_code != 503:
                    return reply.raise_for_status().json()["id"]
            await asyncio.sleep(0.3)

    async def follow(self, run):
        """Each event's name, id and data. When a stream breaks, it is resumed at the next door."""
        last = "0"
        while True:
            watch = next(self._turns).stream(
                "GET", f"/v1/runs/{run}/events", headers={"Last-Event-ID": last}
            )
            with suppress(httpx.TransportError):
                async with watch as reply:
                    if reply.status_code != 503:
                        async for name, sequence, data in events_of(reply):
                            if sequence:
                                last = sequence
                                yield name, int(sequence), data
                            if name == "finished":
                                return
            await asyncio.sleep(0.3)

    def logs(self):
        return "".join(replica.log.read_text() for replica in self.replicas)


@asynccontextmanager
async def running_cluster(folder, groups, **variables):
    """One process for each group of parts."""
    cluster = Cluster(folder, groups, variables)
    try:
        for replica in cluster.replicas:
            await replica.start(cluster.variables)
        await cluster.ready()
        yield cluster
    finally:
        for replica in cluster.replicas:
            if replica.process:
                await replica.stop()
        for door in cluster.doors:
            await door.aclose()


def on_servers(postgres, redis):
    return {
        "IBID_DATABASE_URL": postgres.new_database(),
        "IBID_REDIS_URL": redis.url,
        "IBID_SERVICE_TOKEN": "service-token-for-tests-0123456789",
    }


def assert_whole(log):
    """No event is lost or doubled, no text has strayed, and no finished step was paid for again."""
    assert [sequence for _, sequence, _ in log] == list(range(1, len(log) + 1))
    run = log[-1][2]
    assert run["state"] == "COMPLETE", (run.get("error"), run.get("report", {}).get("gaps"))
    report = run["report"]

    shown = [(data["section"], data["text"]) for name, _, data in log if name == "sentence"]
    reported = [(claim["section"], claim["text"]) for claim in report["claims"]]
    assert sorted(shown) == sorted(reported)
    assert len(set(shown)) == len(shown)

    planned = {section["id"]: section["heading"] for section in run["plan"]["sections"]}
    written = {s["id"]: s["heading"] for s in report["sections"] if s["id"] in planned}
    assert written
    assert written.items() <= planned.items()

    # A step that was cut short is taken again, but a stage that has ended is never paid for anew.
    stages = {"plan": 0, "conclusion": 2, "check": 2}
    order = [stages.get(attempt["purpose"], 1) for attempt in report["receipt"]["attempts"]]
    assert order == sorted(order)
