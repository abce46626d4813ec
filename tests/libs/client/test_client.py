import asyncio
import inspect
from contextlib import suppress
from pathlib import Path

import pytest

from ibid import AsyncClient, Client
from ibid.client import RunOptions
from ibid.client.files import LocalFile
from ibid.client.uploading import upload
from ibid.errors import InvalidInput, NotFound, Unauthenticated, Unavailable, UnreadableFile
from ibid.v1.report_pb2 import Claim
from ibid.v1.research_pb2 import CreateRunRequest, ListRunsRequest
from ibid.v1.run_pb2 import Run
from tests.links import breakable_link
from tests.stack import OWNER_KEY, free_port, running
from tests.testbed import TOPIC

FISHERIES = Path(__file__).parents[2] / "testbed/articles/veldra-fisheries.txt"


@pytest.fixture(scope="module")
async def host(testbed, tmp_path_factory):
    async with running(tmp_path_factory.mktemp("home"), **testbed.one_model()) as host:
        yield host


@pytest.fixture
async def client(host, testbed):
    await testbed.reset()
    async with AsyncClient(host.address, OWNER_KEY) as client:
        yield client


async def test_a_report_on_a_file_cites_its_exact_characters(client):
    run = await client.ask("How many salmon returned to the Orlen?", files=[FISHERIES], no_web=True)
    citation = next(claim for claim in run.report.claims if claim.citations).citations[0]
    snapshot = await client.source(run.id, citation.source)
    assert snapshot.source.file_name == FISHERIES.name
    assert snapshot.text[citation.start : citation.end] == citation.quote


async def test_events_come_once_and_in_order_across_a_broken_connection(host, client):
    async with (
        breakable_link(host.address) as (address, cut),
        AsyncClient(address, OWNER_KEY) as far,
    ):
        run, seen = await far.start(TOPIC, depth="deep", words=300, review_plan=True), []
        async for event in far.events(run.id):
            seen.append(event.sequence)
            if event.HasField("waiting"):
                cut()
                await client.proceed(run.id)
    assert seen == list(range(1, len(seen) + 1))
    assert event.finished.state == Run.COMPLETE


async def test_cancelling_ask_cancels_the_run(client):
    asking = asyncio.create_task(client.ask(TOPIC, depth="deep", review_plan=True, label="doomed"))
    while not (runs := (await client.research.ListRuns(ListRunsRequest(label="doomed"))).runs):
        assert not asking.done()
    asking.cancel()
    with suppress(asyncio.CancelledError):
        await asking
    assert (await client.run(runs[0].id)).state == Run.CANCELLED


async def test_the_blocking_client_streams_and_checks(host):
    def use():
        with Client(host.address, OWNER_KEY) as client:
            run = client.start(TOPIC, depth="quick", budget={"max_model_calls": 5})
            sentence = "The bridge opened in 1932."
            return list(client.events(run.id))[-1], client.check(sentence, sentence)

    last, claim = await asyncio.to_thread(use)
    assert (last.finished.state, claim.verdict) == (Run.COMPLETE, Claim.SUPPORTED)


@pytest.mark.parametrize("listing", ["runs", "workspaces"])
async def test_a_list_can_be_the_blocking_clients_first_call(host, listing):
    def use():
        with Client(host.address, f"{OWNER_KEY}\n") as client:
            return list(getattr(client, listing)())

    async with AsyncClient(host.address, OWNER_KEY) as client:
        expected = [each.id async for each in getattr(client, listing)()]
    assert [each.id for each in await asyncio.to_thread(use)] == expected


async def test_lists_run_on_past_one_page(client):
    names = [f"w{number:02}" for number in range(55)]
    await asyncio.gather(*map(client.create_workspace, names))
    assert [workspace.name async for workspace in client.workspaces()] == names


async def test_failures_are_typed(host, client, tmp_path):
    (tmp_path / "empty.txt").touch()
    with pytest.raises(UnreadableFile, match="No file could be read"):
        await client.ask(TOPIC, files=tmp_path)
    with pytest.raises(InvalidInput, match="BOTTOMLESS"):
        await client.ask(TOPIC, depth="bottomless")
    with pytest.raises(NotFound):
        await client.wait("absent")
    async with AsyncClient(host.address, "wrong") as stranger:
        with pytest.raises(Unauthenticated):
            await stranger.ask(TOPIC)
    async with AsyncClient(f"127.0.0.1:{free_port()}", OWNER_KEY, patience=0) as lost:
        with pytest.raises(Unavailable):
            await lost.wait("any")


async def test_a_file_that_vanishes_during_an_upload_is_named(client, tmp_path):
    class Vanishing(LocalFile):
        def problem(self):
            return ""

    workspace = await client.attach(FISHERIES)
    with pytest.raises(UnreadableFile, match=r"gone\.txt cannot be read"):
        await anext(upload(client.library, workspace, [Vanishing("gone", tmp_path / "gone.txt")]))


def test_every_field_of_a_request_is_an_option():
    assert {"question", *RunOptions.__annotations__} == {
        *CreateRunRequest.DESCRIPTOR.fields_by_name
    }


def test_the_blocking_client_has_every_method():
    def methods(kind):
        return {name for name, _ in inspect.getmembers(kind, inspect.isfunction) if name[0] != "_"}

    assert methods(AsyncClient) - methods(Client) == {"running", "pages"}
