"""What the model gateway adds to a stream, through gRPC, and what LiteLLM's proxy adds.

    python -m tests.bench.gateway [--litellm PATH] [--streams 50] [--spread 0]

PATH is the `litellm` program of an environment that has `litellm[proxy]`. Each contender runs in
a process of its own against the testbed at its real pace; CPU time is read from Linux's /proc.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from statistics import median
from uuid import uuid4

import aiohttp

from ibid.rpc.peers import Peers
from ibid.v1.model_gateway_pb2 import GenerateRequest
from tests.stack import as_user, environment, free_port, settings_for
from tests.testbed import PROVIDER_KEY, TOPIC, running_testbed

PROMPT = f"Question: {TOPIC}\nWrite 335 words."  # about 500 tokens
BAR_MILLISECONDS, BAR_CPU_MILLISECONDS = 30, 80
ROUNDS = 3

HOST = """
import asyncio, sys
from ibid.settings import load_settings
from ibid_services.host import run_host
async def main():
    async with run_host(load_settings(), ["model_gateway"], port=int(sys.argv[1])):
        await asyncio.Event().wait()
asyncio.run(main())
"""


async def over_http(session, base_url):
    body = {"model": "sim", "stream": True, "messages": [{"role": "user", "content": PROMPT}]}
    async with session.post(f"{base_url}/chat/completions", json=body) as response:
        response.raise_for_status()
        async for block in response.content.iter_any():
            yield b'"content"' in block


async def over_grpc(peers):
    request = GenerateRequest(spending={"run_id": uuid4().hex}, prompt=PROMPT, expected_tokens=500)
    with as_user():
        async for piece in peers.model_gateway.Generate(request):
            yield bool(piece.text)


async def first_token(stream, delay):
    await asyncio.sleep(delay)
    started, first = time.monotonic(), None
    async for has_text in stream:
        if has_text and first is None:
            first = time.monotonic() - started
    return first


async def measure(open_stream, options, pid=None):
    """Median milliseconds to the first token, and milliseconds of CPU for a stream."""
    delays = [options.spread * i / options.streams for i in range(options.streams)]
    await asyncio.gather(*(first_token(open_stream(), delay) for delay in delays))  # warms up
    before, waits = cpu_seconds(pid), []
    for _ in range(ROUNDS):
        waits += await asyncio.gather(*(first_token(open_stream(), delay) for delay in delays))
    return 1000 * median(waits), 1000 * (cpu_seconds(pid) - before) / len(waits)


def cpu_seconds(pid):
    if pid is None:
        return 0
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@asynccontextmanager
async def listening(command, port, variables, folder):
    process = await asyncio.create_subprocess_exec(
        *map(str, command), env=variables, cwd=folder, stdout=asyncio.subprocess.DEVNULL
    )
    try:
        while process.returncode is None:
            with suppress(OSError):
                (await asyncio.open_connection("127.0.0.1", port))[1].close()
                break
            await asyncio.sleep(0.2)
        yield process.pid
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def ibid(bed, folder, options):
    port, variables = free_port(), environment(folder, **bed.one_model())
    peers = Peers(settings_for(folder), {"model_gateway": f"127.0.0.1:{port}"})
    async with listening([sys.executable, "-c", HOST, port], port, variables, folder) as pid:
        figures = await measure(lambda: over_grpc(peers), options, pid)
    await peers.close()
    return figures


async def litellm(bed, folder, options, session):
    route = {"model": "openai/sim", "api_base": f"{bed.url}/openai/v1", "api_key": PROVIDER_KEY}
    config, port = folder / "litellm.yaml", free_port()
    config.write_text(json.dumps({"model_list": [{"model_name": "sim", "litellm_params": route}]}))
    command = [options.litellm, "--config", config, "--host", "127.0.0.1", "--port", port]
    fetched = "MODEL_COST_MAP ANTHROPIC_BETA_HEADERS AUTOROUTER_PRESETS BLOG_POSTS POLICY_TEMPLATES"
    offline = {f"LITELLM_LOCAL_{name}": "True" for name in fetched.split()}
    variables = offline | {"HOME": str(folder), "PATH": os.defpath}
    async with listening([*command, "--telemetry", "False"], port, variables, folder) as pid:
        return await measure(lambda: over_http(session, f"http://127.0.0.1:{port}"), options, pid)


async def main(options, folder):
    connector = aiohttp.TCPConnector(limit=0)
    async with running_testbed(speed=1) as bed, aiohttp.ClientSession(connector=connector) as http:
        direct, _ = await measure(lambda: over_http(http, f"{bed.url}/openai/v1"), options)
        total = (await bed.stats())["total"]
        print(f"direct: {direct:.0f} ms, {total['completion_tokens'] // total['calls']} tokens")
        figures = {"ibid": await ibid(bed, folder, options)}
        if options.litellm:
            figures["litellm"] = await litellm(bed, folder, options, http)
    for name, (wait, cpu) in figures.items():
        print(f"{name}: {wait - direct:+.0f} ms to the first token, {cpu:.0f} ms of CPU a stream")
    wait, cpu = figures["ibid"]
    return wait - direct <= BAR_MILLISECONDS and cpu <= BAR_CPU_MILLISECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--litellm", type=Path, metavar="PATH")
    parser.add_argument("--streams", type=int, default=50)
    parser.add_argument("--spread", type=float, default=0, help="seconds over which they start")
    with tempfile.TemporaryDirectory() as home:
        sys.exit(not asyncio.run(main(parser.parse_args(), Path(home))))
