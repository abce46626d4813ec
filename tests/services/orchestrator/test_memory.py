import asyncio

import pytest

from ibid.errors import AlreadyExists, NotFound, RateLimited
from ibid.v1 import library_pb2
from ibid.v1 import research_pb2 as pb
from ibid.v1.model_gateway_pb2 import GetLedgerRequest
from ibid.v1.run_pb2 import Run
from tests.research import as_reported, as_shown, eventually
from tests.stack import as_user

CACHED = {"no_cache": False, "depth": Run.QUICK}


@pytest.fixture(scope="module")
def variables(testbed):
    return testbed.one_model() | {
        "IBID_SEMANTIC_CACHE": "true",
        "IBID_EPHEMERAL_SECONDS": "0.5",
        "IBID_REVIEW_SECONDS": "0.2",
        "IBID_RUNS_PER_HOUR": "2",
    }


async def test_a_repeated_question_is_replayed_with_no_call(ibid, bed):
    first = await ibid.research(no_cache=False, words=400)
    await bed.reset()

    again = await ibid.submit(no_cache=False, words=400)

    assert again.cached and again.state == Run.COMPLETE and again.report == first.report
    assert as_shown(await ibid.events(again)) == as_reported(first)
    assert (await bed.stats())["total"]["calls"] == again.usage.model_calls == 0
    assert (await ibid.api.GetOverview(pb.GetOverviewRequest())).cached_runs >= 1
    await ibid.api.DeleteRun(pb.DeleteRunRequest(id=first.id))
    assert (await ibid.api.GetSource(pb.GetSourceRequest(id=again.id, number=1))).text


async def test_other_options_users_or_files_miss_the_cache(ibid):
    question = "How many parcels did the depot handle?"

    async def ask(parcels, **more):
        files = await ibid.upload({"memo.txt": f"The depot handled {parcels} parcels in March."})
        return await ibid.research(question, attachments=files, no_web=True, **CACHED | more)

    await ask(100)

    assert (await ask(100)).cached
    assert not (await ask(200)).cached
    assert not (await ask(100, words=60)).cached
    with as_user("another"):
        assert not (await ask(100)).cached


@pytest.mark.parametrize(
    ("second", "reused"),
    [
        ("Please tell me: what was the best year for the Veldra Barrage after 1990?", True),
        ("What was the worst year for the Veldra Barrage after 1990?", False),
        ("What was the best year for the Veldra Barrage before 1990?", False),
        ("What was the best year for the Veldra Barrage after 1991?", False),
        ("What was the best year after the Veldra Barrage for 1990?", False),
    ],
)
async def test_only_a_true_paraphrase_reuses_an_answer(ibid, second, reused):
    first = "What was the best year for the Veldra Barrage after 1990?"
    await ibid.research(first, **CACHED)

    run = await ibid.research(second, **CACHED)

    assert run.reused_question == (first if reused else "")


async def test_one_request_id_makes_one_run_however_it_is_retried(ibid):
    tries = await asyncio.gather(*(ibid.submit(depth=Run.QUICK, request_id="x") for _ in range(4)))

    assert len({run.id for run in tries}) == 1
    await ibid.finish(tries[0])
    with pytest.raises(AlreadyExists):
        await ibid.submit("Something else?", request_id="x")


async def test_a_review_that_nobody_answers_goes_on_by_itself(ibid):
    assert (await ibid.research(review_plan=True, words=300)).state == Run.COMPLETE


async def test_an_ephemeral_run_leaves_nothing_behind(ibid):
    files = await ibid.upload({"memo.txt": "The vault under Pike Lane holds 19 gold bars today."})
    asked = {"depth": Run.QUICK, "no_web": True, "attachments": files, "ephemeral": True}
    run = await ibid.research("What does the vault hold?", **asked)

    async def gone():
        return run.id not in [r.id for r in (await ibid.api.ListRuns(pb.ListRunsRequest())).runs]

    await eventually(gone)
    library, snapshot = ibid.peers.library, run.report.sources[0].snapshot_id
    with pytest.raises(NotFound):
        await library.GetWorkspace(library_pb2.GetWorkspaceRequest(id=files))
    with pytest.raises(NotFound):
        await library.GetSnapshot(library_pb2.GetSnapshotRequest(snapshot_id=snapshot))
    assert not (await ibid.peers.model_gateway.GetLedger(GetLedgerRequest(run_id=run.id))).attempts


async def test_history_is_paged_searched_and_can_be_erased_whole(ibid):
    with as_user("pager"):
        asked = [await ibid.research(greeting, depth=Run.AUTO) for greeting in ("Hi!", "Thanks!")]
        first = await ibid.api.ListRuns(pb.ListRunsRequest(page_size=1))
        rest = await ibid.api.ListRuns(pb.ListRunsRequest(page_token=first.next_page_token))
        found = await ibid.api.ListRuns(pb.ListRunsRequest(query="THANK"))
        with pytest.raises(RateLimited, match="2 new runs") as refusal:
            await ibid.submit("Hello!")
        await ibid.api.DeleteMyData(pb.DeleteMyDataRequest())

        assert [run.id for run in (*first.runs, *rest.runs)] == [asked[1].id, asked[0].id]
        assert [run.id for run in found.runs] == [asked[1].id] and not rest.next_page_token
        assert refusal.value.retry_after > 3000
        assert not (await ibid.api.ListRuns(pb.ListRunsRequest())).runs
