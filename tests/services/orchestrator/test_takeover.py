"""Which orchestrators count as dead."""

import time

from ibid_services.host import open_database
from ibid_services.orchestrator.store import queue
from tests.stack import settings_for


async def test_work_held_by_an_executor_that_was_already_evicted_is_taken_over(tmp_path, storage):
    database, now = (
        await open_database(settings_for(tmp_path, **storage), "orchestrator"),
        time.time(),
    )
    for executor, heartbeat in {"me": 0, "alive": now, "stale": now - 60}.items():
        await database.write(queue.beat, executor, heartbeat)

    dead = await database.read(queue.silent, "me", now - 15, {"alive", "evicted"})

    database.close()
    assert sorted(dead) == ["evicted", "stale"]
