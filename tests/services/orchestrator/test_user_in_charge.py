import pytest

from ibid.errors import WrongState
from ibid.v1 import research_pb2 as pb
from ibid.v1.run_pb2 import Run, Waiting
from tests.research import as_reported, as_shown, eventually, of_kind


@pytest.fixture(scope="module")
def variables(testbed):
    return testbed.one_model() | {"IBID_CONCURRENT_RUNS": "1"}


async def test_a_review_holds_no_worker_and_the_edited_plan_is_followed(ibid, bed):
    run = await ibid.submit(review_plan=True, words=600)
    plan = (await ibid.until(run, "waiting")).waiting.plan
    assert (await ibid.get(run)).state == Run.WAITING
    assert (await bed.stats())["searches"]["count"] == 0
    assert (await ibid.research(depth=Run.QUICK)).state == Run.COMPLETE

    del plan.sections[1:]
    plan.sections.add(heading="Fish and birds", queries=["Veldra Barrage fish birds"])
    await ibid.send(run, "CONTINUE", plan=plan)

    headings = [section.heading for section in (await ibid.finish(run)).report.sections]
    assert headings[-3:-1] == [plan.sections[0].heading, "Fish and birds"]


async def test_a_plan_edited_in_words_is_made_again(ibid):
    run = await ibid.submit(review_plan=True, words=400)
    await ibid.until(run, "waiting")

    await ibid.send(run, "CONTINUE", text="Leave out the economy.")

    events = await ibid.events(run)
    assert len(of_kind(events, "plan")) == 2 and len(of_kind(events, "waiting")) == 1
    assert events[-1].finished.state == Run.COMPLETE


async def test_finishing_at_the_gap_review_gives_a_partial_report_that_names_the_gaps(ibid):
    run = await ibid.submit(review_gaps=True, words=600)
    waiting = (await ibid.until(run, "waiting")).waiting
    assert waiting.gate == Waiting.GAPS and waiting.gaps

    await ibid.send(run, "FINISH")

    ended = await ibid.finish(run)
    assert ended.state == Run.PARTIAL and ended.report.claims
    assert f"Left open: {waiting.gaps[0]}" in ended.report.gaps


async def test_continuing_at_the_gap_review_searches_for_the_gaps(ibid, bed):
    run = await ibid.submit(review_gaps=True, words=600)
    await ibid.until(run, "waiting")

    await ibid.send(run, "CONTINUE")

    events = await ibid.events(run)
    assert any(line.message.startswith("Looking for: ") for line in of_kind(events, "progress"))
    assert events[-1].finished.state == Run.COMPLETE


async def test_steering_while_it_writes_withdraws_the_text_before_writing_again(ibid, bed):
    await bed.control(rules=[{"fault": "stall_midstream", "seconds": 1, "skip": 1, "first": 1}])
    run = await ibid.submit(words=500)
    await ibid.until(run, "sentence")

    await ibid.send(run, "STEER", text="Concentrate on salmon.")

    events = await ibid.events(run)
    assert of_kind(events, "section_reset")
    assert as_shown(events) == as_reported(events[-1].finished)
    with pytest.raises(WrongState, match="follow-up"):
        await ibid.send(run, "STEER", text="Too late.")


async def test_cancelling_closes_the_calls_that_are_open(ibid, bed):
    await bed.control(rules=[{"fault": "stall_midstream", "after_tokens": 90, "skip": 1}])
    run = await ibid.submit(words=800)
    await ibid.until(run, "sentence")

    cancelled = await ibid.api.CancelRun(pb.CancelRunRequest(id=run.id))

    async def idle():
        return not (await bed.stats())["total"]["running"]

    await eventually(idle)
    assert cancelled.state == (await ibid.finish(run)).state == Run.CANCELLED
    assert (await bed.stats())["total"]["cancelled"] >= 1


@pytest.mark.parametrize("calls", [1, 3, 6])
async def test_a_budget_of_calls_is_never_passed_and_still_yields_a_report(ibid, bed, calls):
    run = await ibid.research(depth=Run.PRO, words=600, budget={"max_model_calls": calls})

    assert run.state in (Run.PARTIAL, Run.COMPLETE) and run.report.claims
    assert 1 <= (await bed.stats())["total"]["calls"] <= calls


async def test_a_run_that_is_out_of_time_reports_what_it_has(ibid, bed):
    await bed.control(rules=[{"fault": "stall_midstream", "after_tokens": 60, "skip": 1}])

    run = await ibid.research(words=600, budget={"max_seconds": 6})

    assert run.state == Run.PARTIAL and run.report.claims
    assert any("time ran out" in gap for gap in run.report.gaps)


async def test_steering_while_it_gathers_makes_a_new_plan(ibid, bed):
    await bed.control(speed=2)
    run = await ibid.submit(words=300)
    await ibid.until(run, "plan")

    await ibid.send(run, "STEER", text="Concentrate on salmon.")
    await bed.control(speed=50)

    events = await ibid.events(run)
    assert len(of_kind(events, "plan")) == 2
    assert any("salmon" in search.query for search in events[-1].finished.report.receipt.searches)


async def test_a_plan_that_cannot_be_made_again_is_kept_and_the_user_is_told(ibid, bed):
    run = await ibid.submit(words=500, review_plan=True, budget={"max_model_calls": 5})
    before = (await ibid.until(run, "waiting")).waiting.plan

    await ibid.send(run, "CONTINUE", text="Add a section on eels.")

    events = await ibid.events(run)
    assert events[-1].finished.plan == before
    assert any("could not be changed" in news.message for news in of_kind(events, "progress"))


async def test_redoing_one_section_leaves_the_others_shortfalls_standing(ibid):
    run = await ibid.submit(words=500, review_plan=True)
    await ibid.until(run, "waiting")
    await ibid.send(run, "FINISH")
    first = await ibid.finish(run)

    redone = await ibid.research("Shorter.", parent=first.id, redo_section="summary")

    assert (redone.state, redone.report.gaps[0]) == (Run.PARTIAL, first.report.gaps[0])
