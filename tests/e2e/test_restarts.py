"""Runs that outlive the process that began them."""

import signal
from contextlib import aclosing

import pytest

from ibid.services import SERVICES
from tests.e2e.cluster import assert_whole, on_servers, running_cluster
from tests.postgres import running_postgres
from tests.redis import running_redis
from tests.research import eventually
from tests.testbed import running_testbed

EVERYTHING = [*SERVICES, "gateway"]


@pytest.fixture
async def bed():
    async with running_testbed(speed=5) as bed:
        yield bed


async def follow_until_a_sentence(events):
    log = []
    while not log or log[-1][0] != "sentence":
        log.append(await anext(events))
    return log


async def test_a_server_that_is_killed_while_writing_finishes_the_run_when_it_returns(
    tmp_path, bed
):
    async with running_cluster(tmp_path, [EVERYTHING], **bed.one_model()) as cluster:
        (server,) = cluster.replicas
        async with aclosing(cluster.follow(await cluster.submit(words=1500))) as events:
            log = await follow_until_a_sentence(events)
            await server.stop()
            searches = (await bed.stats())["searches"]["count"]
            await server.start(cluster.variables)
            log += [event async for event in events]
    assert_whole(log)
    assert len(log[-1][2]["plan"]["sections"]) >= 6
    assert (await bed.stats())["searches"]["count"] == searches


async def test_a_replica_drains_its_runs_and_health_names_what_is_down(tmp_path, bed):
    rest = [part for part in EVERYTHING if part != "orchestrator"]

    async def health(status, words):
        async def says_so():
            reply = await cluster.doors[0].get("/readyz")
            return reply.status_code == status and words in reply.text

        await eventually(says_so)

    with running_postgres() as postgres, running_redis() as redis:
        variables = bed.one_model() | on_servers(postgres, redis)
        async with running_cluster(tmp_path, [["orchestrator"], rest], **variables) as cluster:
            orchestrator = cluster.replicas[0]
            async with aclosing(cluster.follow(await cluster.submit(words=500))) as events:
                log = await follow_until_a_sentence(events)
                assert await orchestrator.stop(signal.SIGTERM) == 0
                await health(503, "orchestrator does not answer")
                await orchestrator.start(cluster.variables)
                log += [event async for event in events]
            assert_whole(log)

            redis.stop()
            await health(200, "Redis does not answer")
            postgres.stop()
            await health(503, "the database does not answer")
            assert (await cluster.doors[0].get("/readyz?local")).is_success
            postgres.start()
            redis.start()
            await health(200, '"ready"')
    assert "Traceback" not in cluster.logs()
    assert "#sign-in=" not in cluster.logs()


async def test_a_run_in_flight_goes_on_from_a_restored_backup(tmp_path, bed):
    with running_postgres() as postgres, running_redis() as redis:
        variables, restored = bed.one_model() | on_servers(postgres, redis), postgres.new_database()
        async with running_cluster(tmp_path, [EVERYTHING], **variables) as cluster:
            (server,) = cluster.replicas
            async with aclosing(cluster.follow(await cluster.submit(words=500))) as events:
                log = await follow_until_a_sentence(events)
                await server.stop()
                postgres.copy(variables["IBID_DATABASE_URL"], restored)
                await server.start(cluster.variables | {"IBID_DATABASE_URL": restored})
                log += [event async for event in events]
    assert_whole(log)
