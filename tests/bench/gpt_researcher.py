"""GPT Researcher, with its default settings, on the same testbed and topics."""

import asyncio
import json
import os
import tempfile
from statistics import fmean, median

from tests.bench.processes import megabytes_in, peer
from tests.stack import NOWHERE
from tests.testbed import PROVIDER_KEY, running_testbed

VERSION = "0.15.1"

# It counts tokens only to estimate cost, with tables that tiktoken would have to download.
PROGRAM = """
import asyncio, json, sys, time, types, tiktoken
counter = types.SimpleNamespace(encode=lambda text, **_: range(len(text) // 4))
tiktoken.get_encoding = tiktoken.encoding_for_model = lambda name: counter
from gpt_researcher import GPTResearcher

async def main():
    started, researcher = time.monotonic(), GPTResearcher(sys.argv[1])
    await researcher.conduct_research()
    words = len((await researcher.write_report()).split())
    print("\\n" + json.dumps({"seconds": time.monotonic() - started, "words": words}))

asyncio.run(main())
"""


async def report(python, bed, topic):
    with tempfile.TemporaryDirectory() as home:
        variables = {
            "HOME": home,
            "PATH": os.defpath,
            "OPENAI_API_KEY": PROVIDER_KEY,
            "OPENAI_BASE_URL": f"{bed.url}/openai/v1",
            "EMBEDDING_KWARGS": '{"check_embedding_ctx_length": false}',
            "RETRIEVER": "searx",
            "SEARX_URL": f"{bed.url}/searxng",
            # Whatever else it might call, telemetry included, meets a closed port.
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), NOWHERE),
            "NO_PROXY": "127.0.0.1",
        }
        pipes = dict.fromkeys(("stdout", "stderr"), asyncio.subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(
            python, "-c", PROGRAM, topic, env=variables, cwd=home, **pipes
        )
        out, err = await process.communicate()
    assert process.returncode == 0, err.decode()
    return json.loads(out.splitlines()[-1])


async def rows(options):
    folder = await asyncio.to_thread(peer, "gpt-researcher", VERSION)
    async with running_testbed(speed=1, corpus=options.corpus) as bed:
        topics = (options.topics * 3)[:3]
        runs = [await report(folder / "bin/python", bed, topic) for topic in topics]
        stats = await bed.stats()
    total, words = stats["total"], fmean(run["words"] for run in runs)
    tokens = (total["prompt_tokens"] + total["completion_tokens"]) / 3
    seconds = median(run["seconds"] for run in runs)
    yield f"GPT Researcher {VERSION}, {words:,.0f} unchecked words", f"{seconds:.1f} s"
    yield "  what it takes", f"{total['calls'] / 3:.0f} calls, {tokens:,.0f} tokens"
    yield "  installed", f"{megabytes_in(folder):,.0f} MB"
