"""Runs through the protos' own routes."""

from dataclasses import replace

import httpx
import pytest

from ibid.rpc.peers import Peers
from ibid.services import SERVICES
from ibid.v1.library_pb2 import ListWorkspacesRequest
from ibid.v1.research_pb2 import ListRunsRequest
from tests.gateway.http.door import (
    client,
    door_to,
    events_of,
    finished,
    get,
    log_of,
    new_user,
    post,
)
from tests.links import breakable_link
from tests.stack import OWNER_KEY, as_user, settings_for
from tests.testbed import TOPIC

QUICK = {"question": TOPIC, "depth": "quick"}
PAUSING = {"question": TOPIC, "depth": "deep", "words": 200, "review_plan": True}


@pytest.fixture(scope="module")
async def run(owner):
    accepted = await owner.post("/v1/runs", json=QUICK)
    assert accepted.status_code == 202
    return await finished(owner, accepted.json()["id"])


async def paused(http):
    """A run that is waiting, and the number of its last event."""
    run = (await post(http, "/v1/runs", PAUSING))["id"]
    async with http.stream("GET", f"/v1/runs/{run}/events") as reply:
        async for name, sequence, _ in events_of(reply):
            if name == "waiting":
                return run, sequence
    pytest.fail("the run never paused")


async def test_the_whole_product_is_ready(owner):
    assert await get(owner, "/readyz") == {"status": "ready"}


async def test_the_log_is_numbered_and_resumes_after_the_last_event_seen(owner, run):
    log = await log_of(owner, run["id"])
    assert [int(sequence) for _, sequence, _ in log] == list(range(1, len(log) + 1))
    sentences = [data["text"] for name, _, data in log if name == "sentence"]
    assert sentences == [claim["text"] for claim in run["report"]["claims"]] != []
    assert await log_of(owner, run["id"], **{"Last-Event-ID": "3"}) == log[3:]


async def test_a_citation_is_found_in_its_source(owner, run):
    cited = run["report"]["claims"][0]["citations"][0]
    snapshot = await get(owner, f"/v1/runs/{run['id']}/sources/{cited['source']}")
    assert snapshot["text"][cited["start"] : cited["end"]] == cited["quote"]


async def test_an_export_is_a_download_that_cannot_run_scripts(owner, run):
    reply = await owner.get(f"/v1/runs/{run['id']}/export", params={"format": "html"})
    assert reply.headers["content-type"].startswith("text/html")
    assert reply.headers["content-disposition"].startswith("attachment;")
    assert "sandbox" in reply.headers["content-security-policy"]


async def test_a_stream_is_refused_with_a_status_before_it_starts(owner, run):
    _, key = await new_user(owner)
    for credential, status in ((None, 401), ("wrong", 401), (key, 404)):
        async with client(owner.base_url, credential) as other:
            assert (await other.get(f"/v1/runs/{run['id']}/events")).status_code == status


async def test_a_quiet_stream_opens_at_once_and_a_dropped_one_leaves_its_run_going(owner):
    run, last = await paused(owner)
    events = f"/v1/runs/{run}/events"
    async with owner.stream("GET", events, headers={"Last-Event-ID": last}) as reply:
        await post(owner, f"/v1/runs/{run}/input", {"action": "continue"})
        assert [each async for each in events_of(reply)][-1][2]["state"] == "COMPLETE"


async def test_a_stream_goes_on_when_the_door_loses_its_orchestrator(host, owner, tmp_path):
    (run, last), seen = await paused(owner), []
    settings = settings_for(tmp_path)
    async with breakable_link(host.address) as (address, cut):
        peers = Peers(settings, dict.fromkeys(SERVICES, address))
        async with (
            door_to(replace(host, peers=peers), tmp_path) as url,
            client(url, OWNER_KEY) as http,
            http.stream("GET", f"/v1/runs/{run}/events") as reply,
        ):
            async for name, sequence, _ in events_of(reply):
                seen.append(sequence)
                if sequence == last:
                    cut()
                    await post(owner, f"/v1/runs/{run}/cancel")
                assert name != "error"
        await peers.close()
    assert (name, seen) == ("finished", [str(n + 1) for n in range(len(seen))])


async def test_stopping_the_door_cuts_open_streams_so_that_clients_reconnect(host, owner, tmp_path):
    run, _ = await paused(owner)
    async with client("", OWNER_KEY) as http:
        async with door_to(host, tmp_path) as url:
            watch = http.build_request("GET", f"{url}/v1/runs/{run}/events")
            reply = await http.send(watch, stream=True)
        with pytest.raises(httpx.TransportError):
            await reply.aread()
    assert (await get(owner, f"/v1/runs/{run}"))["state"] == "WAITING"
    assert (await post(owner, f"/v1/runs/{run}/cancel"))["state"] == "CANCELLED"


async def test_deleting_a_user_erases_their_work_and_ends_their_keys(host, owner):
    user, key = await new_user(owner)
    async with client(owner.base_url, key) as leaver:
        await post(leaver, "/v1/workspaces", {"name": "Plans"})
        await finished(leaver, (await post(leaver, "/v1/runs", QUICK))["id"])
        (await leaver.delete(f"/v1/users/{user}")).raise_for_status()
        assert (await leaver.get("/v1/me")).status_code == 401
    with as_user(user):
        assert not (await host.peers.orchestrator.ListRuns(ListRunsRequest())).runs
        assert not (await host.peers.library.ListWorkspaces(ListWorkspacesRequest())).workspaces
    assert (await owner.delete("/v1/users/owner")).status_code == 403
