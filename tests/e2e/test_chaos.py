"""Every service in its own process, two replicas each, while processes and servers are killed.

The long form: `pytest tests/e2e/test_chaos.py --chaos-runs 100`.
"""

import asyncio
import random

import pytest

from ibid.services import SERVICES
from tests.e2e.cluster import assert_whole, on_servers, running_cluster
from tests.postgres import running_postgres
from tests.redis import running_redis
from tests.testbed import running_testbed

SEED = 7


@pytest.mark.timeout(3600)
async def test_every_accepted_run_ends_whole(tmp_path, pytestconfig):
    runs, chance = pytestconfig.getoption("--chaos-runs"), random.Random(SEED)
    groups = [[part] for part in [*SERVICES, "gateway"] for _ in range(2)]
    sentences, struck = asyncio.Semaphore(0), []

    async def research(number):
        run, log = await cluster.submit(words=600 + number), []
        async for event in cluster.follow(run):
            log.append(event)
            if event[0] == "sentence":
                sentences.release()
        return log

    async def restart(server, **how):
        await asyncio.to_thread(server.stop, **how)
        await asyncio.sleep(1)
        await asyncio.to_thread(server.start)

    async def kill(part):
        victim = chance.choice(cluster.running(part))
        await victim.stop()
        await victim.start(cluster.variables)

    async def strike():
        """Paced by the sentences that arrive, so that every blow lands on runs at work."""
        while True:
            others = chance.sample([*SERVICES, "gateway"], 3)
            for target in ["orchestrator", others[0], "redis", others[1], "postgres", others[2]]:
                for _ in range(chance.randint(1, 3) * runs):
                    await sentences.acquire()
                struck.append(target)
                if target == "redis":
                    await restart(redis)
                elif target == "postgres":
                    await restart(postgres, crash=True)
                else:
                    await kill(target)

    with running_postgres() as postgres, running_redis() as redis:
        async with (
            running_testbed(speed=3) as bed,
            running_cluster(
                tmp_path,
                groups,
                **bed.one_model() | on_servers(postgres, redis),
                IBID_CONCURRENT_RUNS=str(max(2, runs // 10)),
            ) as cluster,
        ):
            striking = asyncio.create_task(strike())
            try:
                async with asyncio.timeout(240 + 20 * runs):
                    logs = await asyncio.gather(*map(research, range(runs)))
            finally:
                assert striking.cancel(), striking.exception()
                await asyncio.wait([striking])
    print("Struck:", *struck)
    assert {"orchestrator", "redis", "postgres"} <= set(struck)
    for log in logs:
        assert_whole(log)
