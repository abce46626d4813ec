"""What the model gateway adds to a stream, through gRPC, and what LiteLLM's proxy adds.

    python -m tests.bench.gateway [--peers]

Each contender runs in a process of its own against the testbed at its real pace; CPU time is read
from Linux's /proc. `--peers` installs LiteLLM in the user's cache folder, the first time.
"""

import argparse
import asyncio
import json
import os
import secrets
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
from tests.bench.processes import cpu_seconds, peer
from tests.stack import as_user, environment, free_port, settings_for
from tests.testbed import PROVIDER_KEY, TOPIC, running_testbed

PROMPT = f"Question: {TOPIC}\nWrite 335 words."  # about 500 tokens
STREAMS, ROUNDS = 50, 2
# The seconds over which the streams start. All of them overlap either way.
ARRIVALS = {"at once": 0, "over 2 s": 2}
LITELLM = "1.108.36"

HOST = """
import asyncio, sys
from ibid.settings import load_settings
from ibid_services.host import run_host
async def main():
    async with run_host(load_settings(), ["model_gateway"], port=int(sys.argv[1])):
        await asyncio.Event().wait()
asyncio.run(main())
"""


async def over_http(session, base_url, key=PROVIDER_KEY):
    body = {"model": "sim", "stream": True, "messages": [{"role": "user", "content": PROMPT}]}
    headers = {"Authorization": f"Bearer {key}"}
    async with session.post(f"{base_url}/chat/completions", json=body, headers=headers) as response:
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


async def crowd(open_stream, spread):
    delays = [spread * n / STREAMS for n in range(STREAMS)]
    return await asyncio.gather(*(first_token(open_stream(), delay) for delay in delays))


async def measure(open_stream, pid):
    """Median milliseconds to the first token, by arrival, and milliseconds of CPU for a stream."""
    await crowd(open_stream, 0)  # warms up
    before, waits = cpu_seconds(pid), {}
    for name, spread in ARRIVALS.items():
        rounds = [await crowd(open_stream, spread) for _ in range(ROUNDS)]
        waits[name] = 1000 * median(wait for each in rounds for wait in each)
    return waits, 1000 * (cpu_seconds(pid) - before) / (STREAMS * ROUNDS * len(ARRIVALS))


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
        assert process.returncode is None, f"{command[0]} did not start"
        yield process.pid
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def ibid(bed, folder):
    port, variables = free_port(), environment(folder, **bed.one_model())
    peers = Peers(settings_for(folder), {"model_gateway": f"127.0.0.1:{port}"})
    async with listening([sys.executable, "-c", HOST, port], port, variables, folder) as pid:
        figures = await measure(lambda: over_grpc(peers), pid)
    await peers.close()
    return figures


async def litellm(bed, folder, session):
    program = await asyncio.to_thread(peer, "litellm", LITELLM, "[proxy]") / "bin" / "litellm"
    route = {"model": "openai/sim", "api_base": f"{bed.url}/openai/v1", "api_key": PROVIDER_KEY}
    config, port = folder / "litellm.yaml", free_port()
    config.write_text(json.dumps({"model_list": [{"model_name": "sim", "litellm_params": route}]}))
    command = [program, "--config", config, "--host", "127.0.0.1", "--port", port]
    fetched = "MODEL_COST_MAP ANTHROPIC_BETA_HEADERS AUTOROUTER_PRESETS BLOG_POSTS POLICY_TEMPLATES"
    offline = {f"LITELLM_LOCAL_{name}": "True" for name in fetched.split()}
    key = f"sk-{secrets.token_hex(32)}"
    variables = offline | {"HOME": str(folder), "PATH": os.defpath, "LITELLM_MASTER_KEY": key}
    async with listening([*command, "--telemetry", "False"], port, variables, folder) as pid:
        return await measure(lambda: over_http(session, f"http://127.0.0.1:{port}", key), pid)


async def rows(peers: bool) -> list[tuple[str, str]]:
    connector = aiohttp.TCPConnector(limit=0)
    async with running_testbed(speed=1) as bed, aiohttp.ClientSession(connector=connector) as http:
        direct, _ = await measure(lambda: over_http(http, f"{bed.url}/openai/v1"), os.getpid())
        total = (await bed.stats())["total"]
        with tempfile.TemporaryDirectory() as home:
            figures = {"Model gateway": await ibid(bed, Path(home))}
            if peers:
                figures[f"LiteLLM {LITELLM} proxy"] = await litellm(bed, Path(home), http)
    load = f"{STREAMS} streams of {total['completion_tokens'] // total['calls']} tokens"
    found = []
    for name, (waits, cpu) in figures.items():
        for arrival, wait in waits.items():
            what = f"{name}: added to the median first token, {load} started {arrival}"
            found.append((what, f"{wait - direct[arrival]:.0f} ms"))
        found.append((f"{name}: CPU for one of those streams", f"{cpu:.0f} ms"))
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peers", action="store_true", help="measure LiteLLM's proxy too")
    for what, value in asyncio.run(rows(parser.parse_args().peers)):
        print(f"{what}: {value}")
