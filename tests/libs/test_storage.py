"""What holds of shared state and of tables, on one machine and on real servers alike."""

import asyncio
from contextlib import asynccontextmanager
from uuid import uuid4

import pytest
from sqlalchemy import inspect, text

from ibid.errors import Unavailable, WrongState
from ibid.services import SERVICES
from ibid.shared import open_shared_state
from ibid_services.host import open_database
from tests.gateway.cli.shell import Shell
from tests.redis import running_redis
from tests.research import eventually
from tests.stack import settings_for


@pytest.fixture(scope="module")
def redis():
    with running_redis() as server:
        yield server


@asynccontextmanager
async def replicas_of(settings):
    pair = open_shared_state(settings), open_shared_state(settings)
    try:
        yield pair
    finally:
        for replica in pair:
            await replica.close()


@pytest.fixture(params=["embedded", "redis"])
async def replicas(request, tmp_path):
    url = request.getfixturevalue("redis").url if request.param == "redis" else ""
    async with replicas_of(settings_for(tmp_path, IBID_REDIS_URL=url)) as pair:
        yield pair


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else ""


async def test_a_value_is_shared_until_it_expires(replicas):
    one, other = replicas
    await one.set("lasting", b"\0\xff", 600)
    await one.set("brief", b"x", 0.01)

    async def expired():
        return await other.get("brief") is None

    await eventually(expired)
    assert await other.get("lasting") == b"\0\xff"


@pytest.mark.parametrize("user", ["ann", "a*", "[a]n?", "a\\", "a%"])
async def test_forgetting_one_users_keys_leaves_the_others(replicas, user):
    one, other = replicas
    for name in (user, "anna", "ant"):
        await one.set(f"page/{name}/1", b"x", 600)
    await other.forget(f"page/{user}/")
    found = [await one.get(f"page/{name}/1") for name in (user, "anna", "ant")]
    assert found == [None, b"x", b"x"]


async def test_a_limit_is_kept_between_replicas_that_race_for_it(replicas):
    key = uuid4().hex
    waits = await asyncio.gather(*(replicas[n % 2].take(key, 7, 600) for n in range(30)))
    assert waits.count(0) == 7
    assert all(500 < wait < 601 for wait in waits if wait)


async def test_a_window_moves_on(replicas):
    key = uuid4().hex
    assert await replicas[0].take(key, 1, 0.05) == 0

    async def free():
        return await replicas[1].take(key, 1, 0.05) == 0

    assert await eventually(free)


async def test_losing_redis_loses_only_the_cache_and_it_is_found_again(tmp_path, redis):
    async with replicas_of(settings_for(tmp_path, IBID_REDIS_URL=redis.url)) as (one, other):

        async def heard():
            await other.notify("news")
            return called.is_set()

        with one.listen("news") as called:
            await eventually(heard)
            redis.stop()
            await one.set("key", b"x", 600)
            assert await one.get("key") is None
            assert [bool(await one.take("limit", 1, 600)) for _ in range(2)] == [False, True]
            with pytest.raises(Unavailable, match="IBID_REDIS_URL"):
                await one.forget("key")  # or erased data would seem to be gone
            redis.start()
            called.clear()
            await eventually(heard)


async def test_two_migrations_at_once_are_safe(tmp_path, database_url):
    shell = Shell(tmp_path, IBID_DATABASE_URL=database_url)
    both = await asyncio.gather(shell.run("migrate"), shell.run("migrate"))
    assert [(done.code, done.err) for done in both] == [(0, "The tables are up to date.\n")] * 2
    settings = settings_for(shell.home, IBID_DATABASE_URL=database_url)
    tables = set()
    for service in SERVICES:
        database = await open_database(settings, service)
        tables |= set(await database.read(lambda db: inspect(db).get_table_names()))
        database.close()
    assert {"runs", "model_attempts", "library_version", "accounts_version"} <= tables


async def test_tables_from_a_newer_release_are_left_alone(tmp_path, database_url):
    settings = settings_for(tmp_path, IBID_DATABASE_URL=database_url)
    database = await open_database(settings, "accounts")
    newer = text("UPDATE accounts_version SET version_num = '9999'")
    await database.write(lambda db: db.execute(newer))
    database.close()
    with pytest.raises(WrongState, match="newer Ibid"):
        await open_database(settings, "accounts")
