"""Two replicas of retrieval and the library on PostgreSQL and Redis."""

import pytest

from ibid.v1.library_pb2 import GetSnapshotRequest
from ibid.v1.retrieval_pb2 import ForgetSearchesRequest
from tests.postgres import running_postgres
from tests.redis import running_redis
from tests.services.retrieval.user import prose, retrieval_for


@pytest.fixture(scope="module")
def cluster():
    with running_postgres() as postgres, running_redis() as redis:
        yield {
            "IBID_DATABASE_URL": postgres.new_database(),
            "IBID_REDIS_URL": redis.url,
            "IBID_SERVICE_TOKEN": "service-token-for-tests-0123456789",
        }


async def test_a_run_goes_on_at_another_replica_when_the_first_is_gone(web, cluster, tmp_path):
    web.finds(web.publish("/lights", "Lighthouses", *prose("lighthouse", 4)))
    services = ["retrieval", "library", "file_parse"]
    async with retrieval_for(web, tmp_path / "a", services, **cluster) as first:
        files = await first.attach({"log.txt": prose("harbour lighthouse", 2)})
        scope = {"run_id": "run", "workspaces": [files]}
        before = await first.gather(scope=scope)
    async with retrieval_for(web, tmp_path / "b", **cluster) as second:
        second.name = first.name
        after = await second.gather(scope=scope)
        assert {p.text for p in after.passages} == {p.text for p in before.passages}
        assert len({passage.snapshot_id for passage in after.passages}) == 2
        assert len(web.asked("/lights")) == len(web.asked("/searxng/search")) == 1
        for passage in before.passages:
            request = GetSnapshotRequest(snapshot_id=passage.snapshot_id)
            snapshot = await second.call(second.peers.library.GetSnapshot, request)
            assert snapshot.text[passage.start : passage.end] == passage.text


async def test_what_one_replica_forgets_the_other_fetches_again(web, cluster, tmp_path):
    web.finds(web.publish("/lights", "Lighthouses", *prose("lighthouse", 4)))
    async with (
        retrieval_for(web, tmp_path / "a", **cluster) as first,
        retrieval_for(web, tmp_path / "b", **cluster) as second,
    ):
        second.name = first.name
        await first.gather()
        await second.call(second.peers.retrieval.ForgetSearches, ForgetSearchesRequest())
        await first.gather()
    assert len(web.asked("/lights")) == 2
