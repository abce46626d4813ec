"""The chart's pods as processes: their arguments, variables, files and probes, as rendered.

Only what a cluster would supply is replaced. Hosts and ports become loopback ones, and each
volume becomes a folder.
"""

import asyncio
import os
import re
import subprocess
import sys
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import grpc
import httpx
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from ibid import AsyncClient
from tests.deploy.chart import LEAST, PUBLIC, container_of, render
from tests.postgres import running_postgres
from tests.redis import running_redis
from tests.stack import OWNER_KEY, free_port

_IBID = Path(sys.executable).with_name("ibid")
_WORKDIR = "/etc/ibid"  # the image's
_FROM_THE_IMAGE = re.compile(r"PATH|HOME|LANG|XDG_CACHE_HOME|HF_.*|SSL_.*|.*_CA_BUNDLE")


@dataclass
class Pod:
    container: dict
    folder: Path
    address: str
    process: subprocess.Popen

    @property
    def log(self):
        return (self.folder / "log").read_text()

    async def passes(self, probe):
        probe = self.container[probe]
        asked = probe.get("httpGet") or probe["grpc"]
        assert [asked["port"]] == [port["containerPort"] for port in self.container["ports"]]
        assert self.process.poll() is None, self.log
        with suppress(httpx.TransportError, grpc.RpcError):
            if "httpGet" in probe:
                async with httpx.AsyncClient(trust_env=False, verify=False) as http:
                    return (await http.get(f"http://{self.address}{asked['path']}")).is_success
            options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
            async with grpc.aio.insecure_channel(self.address, options) as channel:
                question = HealthCheckRequest(service=asked.get("service"))
                answer = await HealthStub(channel).Check(question, timeout=5)
                return answer.status == HealthCheckResponse.SERVING
        return False

    async def come_up(self):
        for probe in ("startupProbe", "readinessProbe"):
            while not await self.passes(probe):  # noqa: ASYNC110 - as a kubelet does
                await asyncio.sleep(0.5)


class Release:
    def __init__(self, objects, secrets, folder):
        self._objects, self._secrets, self._folder = objects, secrets, folder
        self.pods, self._ports, self._addresses = {}, {}, {}
        for part, service in objects["Service"].items():
            self._ports[part] = port = free_port()
            name = f"{service['metadata']['name']}:{service['spec']['ports'][0]['port']}"
            self._addresses[name] = f"127.0.0.1:{port}"

    def client(self):
        return AsyncClient({name: self.pods[name].address for name in PUBLIC}, OWNER_KEY)

    def http(self):
        url, key = f"http://{self.pods['gateway'].address}", f"Bearer {OWNER_KEY}"
        return httpx.AsyncClient(
            base_url=url, headers={"Authorization": key}, trust_env=False, timeout=120
        )

    @contextmanager
    def started(self, part, workload):
        container, port = container_of(workload), self._ports.get(part)
        folder = self._mount(part, workload)
        arguments = [
            re.sub(r"(?<=port=)\d+", str(port), argument).replace("0.0.0.0", "127.0.0.1")
            for argument in container["args"]
        ]
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(
                [_IBID, *arguments],
                env=self._environment(container, folder),
                cwd=f"{folder}{_WORKDIR}",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            ) as process,
        ):
            try:
                yield Pod(container, folder, f"127.0.0.1:{port}", process)
            finally:
                process.kill()

    def _mount(self, part, workload):
        folder = self._folder / part
        Path(f"{folder}{_WORKDIR}").mkdir(parents=True)
        volumes = {it["name"]: it for it in workload["spec"]["template"]["spec"]["volumes"]}
        maps = {it["metadata"]["name"]: it["data"] for it in self._objects["ConfigMap"].values()}
        for mount in container_of(workload)["volumeMounts"]:
            place = Path(f"{folder}{mount['mountPath']}")
            place.mkdir(exist_ok=True)
            if source := volumes[mount["name"]].get("configMap"):
                for name, text in maps[source["name"]].items():
                    (place / name).write_text(text)
        return folder

    def _environment(self, container, folder):
        variables = {k: v for k, v in os.environ.items() if _FROM_THE_IMAGE.fullmatch(k)}
        variables["TMPDIR"] = f"{folder}/tmp"
        for source in container.get("envFrom", []):
            variables |= self._secrets[source["secretRef"]["name"]]
        for entry in container["env"]:
            if secret := entry.get("valueFrom", {}).get("secretKeyRef"):
                value = self._secrets[secret["name"]][secret["key"]]
            elif entry["name"].startswith("IBID_PEERS__"):
                value = self._addresses[entry["value"]]
            else:
                value = re.sub(r"^(?=/tmp/)", str(folder), entry["value"])
            variables[entry["name"]] = value
        return variables


@asynccontextmanager
async def running_release(folder, bed, config=""):
    """The migration job, then one ready pod of each part, on PostgreSQL, Redis and the testbed."""
    names = {"models": "model-keys", "search": "search-keys"}
    settings = {"env": {"IBID_MODEL": "openai/sim", "IBID_SEARCH": "searxng"}}
    objects = render(LEAST | {"secrets": names, "defaults": settings, "config": config})
    with ExitStack() as stack:
        core = {
            "IBID_DATABASE_URL": stack.enter_context(running_postgres()).new_database(),
            "IBID_REDIS_URL": stack.enter_context(running_redis()).url,
            "IBID_SERVICE_TOKEN": "service-token-for-tests",
            "IBID_OWNER_KEY": OWNER_KEY,
        }
        keys = {"model-keys": bed.provider("OPENAI", "openai"), "search-keys": bed.web()}
        release = Release(objects, {"ibid": core} | keys, folder)
        with release.started("migrate", objects["Job"]["migrate"]) as job:
            assert await asyncio.to_thread(job.process.wait) == 0, job.log
        for part, deployment in objects["Deployment"].items():
            release.pods[part] = stack.enter_context(release.started(part, deployment))
        for pod in release.pods.values():
            await pod.come_up()
        yield release
