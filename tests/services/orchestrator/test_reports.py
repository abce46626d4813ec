import pytest

from ibid.errors import InvalidInput, NotFound
from ibid.v1 import research_pb2 as pb
from ibid.v1.report_pb2 import Claim, Section
from ibid.v1.run_pb2 import Run
from tests.research import as_reported, as_shown, length_of, of_kind
from tests.stack import as_user


async def test_a_deep_run_is_whole_and_every_quote_stands_where_its_citation_says(ibid, bed):
    run = await ibid.research(words=1200)

    assert run.state == Run.COMPLETE
    assert 1020 <= length_of(run) <= 1560
    kinds = [section.kind for section in run.report.sections]
    assert kinds[:2] == [Section.SUMMARY, Section.KEY_INSIGHTS] and kinds[-1] == Section.CONCLUSION
    for claim in run.report.claims:
        # The simulated model copies a sentence even where its pronoun then points elsewhere.
        assert claim.verdict == Claim.SUPPORTED or claim.reason.startswith("The source says")
        for cited in claim.citations:
            read = await ibid.api.GetSource(pb.GetSourceRequest(id=run.id, number=cited.source))
            assert read.text[cited.start : cited.end] == cited.quote
    assert run.usage.model_calls == (await bed.stats())["total"]["calls"] <= 12
    assert 0.5 < run.report.confidence <= 1


async def test_no_two_sections_of_the_body_share_a_sentence(ibid):
    run = await ibid.research(words=1200)

    body = [claim.text for claim in run.report.claims if claim.section[1:].isdigit()]
    assert len(body) == len(set(body)) > 20


async def test_the_log_tells_the_same_story_as_the_report_and_resumes_anywhere(ibid):
    run = await ibid.research(words=400)

    events = await ibid.events(run)
    assert [event.sequence for event in events] == list(range(1, len(events) + 1))
    assert as_shown(events) == as_reported(run)
    assert of_kind(events, "section") == list(run.report.sections)
    assert events[-1].finished == run
    assert await ibid.events(run, after=7) == events[7:]
    assert await ibid.events(run, after=len(events)) == []


async def test_planted_fabrications_are_withheld_and_listed_in_the_receipt(ibid, bed):
    await bed.control(rules=[{"fault": "fabricate", "p": 0.3, "kinds": ["number", "invented"]}])

    run = await ibid.research(words=800)

    planted = {each["sentence"] for each in (await bed.stats())["fabrications"]}
    assert not planted & {c.text for c in run.report.claims if c.verdict != Claim.UNCERTAIN}
    assert planted & {claim.text for claim in run.report.receipt.rejected}


async def test_nothing_is_written_when_nothing_is_found(ibid, bed):
    run = await ibid.research("Zorblaxian quenthrax flimwidget vrellnost?")

    assert run.state == Run.NO_EVIDENCE and run.report.gaps and not run.report.claims
    assert all(call["reply"] != "prose" for call in (await bed.stats())["timeline"])


async def test_with_the_provider_down_the_report_is_a_partial_digest(ibid, bed):
    await bed.control(rules=[{"fault": "status", "status": 400, "message": "not today"}])

    run = await ibid.research(words=500, model="openai/another")

    assert run.state == Run.PARTIAL and run.report.gaps
    assert "digest" in run.report.notices[0]
    texts = [claim.text for claim in run.report.claims]
    assert len(texts) == len(set(texts)) >= 10


async def test_a_greeting_is_answered_without_a_search(ibid, bed):
    run = await ibid.research("Hello there!", depth=Run.AUTO)

    assert run.state == Run.COMPLETE and run.report.claims and not run.report.notices
    assert (await bed.stats())["searches"]["count"] == 0


async def test_a_short_factual_question_gets_a_quick_answer_and_suggestions(ibid, bed):
    run = await ibid.research("When did the Veldra Barrage open?", depth=Run.AUTO)

    assert (run.depth, run.intent) == (Run.QUICK, "factual")
    assert [section.kind for section in run.report.sections] == [Section.ANSWER]
    assert len(run.report.follow_ups) == 3
    assert 2 <= (await bed.stats())["searches"]["count"] <= 4


async def test_with_no_web_and_no_files_the_report_says_that_it_is_unsourced(ibid, bed):
    run = await ibid.research(no_web=True, words=300)

    assert {claim.verdict for claim in run.report.claims} == {Claim.UNSOURCED}
    assert "> Unsourced" in run.report.markdown and run.report.confidence == 0
    assert (await bed.stats())["searches"]["count"] == 0


async def test_agents_can_be_left_out(ibid, bed):
    left_out = ["planning", "summary", "conclusion", "fact_check"]

    run = await ibid.research(words=400, disabled_agents=left_out)

    assert {section.kind for section in run.report.sections} == {Section.KIND_UNSPECIFIED}
    assert {claim.verdict for claim in run.report.claims} == {Claim.UNCERTAIN}
    assert all(call["reply"] == "prose" for call in (await bed.stats())["timeline"])


async def test_one_section_is_redone_and_the_rest_stays_as_it_was(ibid, bed):
    first = await ibid.research(words=800)
    await bed.reset()

    again = await ibid.research("Say more about fishing.", parent=first.id, redo_section="s2")

    kept = [[c for c in run.report.claims if c.section != "s2"] for run in (first, again)]
    assert kept[0] == kept[1] and as_reported(again)["s2"]
    assert as_shown(await ibid.events(again)) == as_reported(again)
    assert (await bed.stats())["total"]["calls"] == 1


async def test_a_follow_up_keeps_the_subject_and_the_files_of_its_parent(ibid, bed):
    memo = "The Harbour Street depot handled 48,210 parcels in March. It employs 37 people in all."
    files = await ibid.upload({"memo.txt": memo})
    asked = {"depth": Run.QUICK, "no_web": True, "attachments": files}
    first = await ibid.research("How many parcels did the depot handle?", **asked)

    second = await ibid.research("And its staff?", depth=Run.QUICK, parent=first.id)

    assert "37 people" in second.report.markdown
    assert (await bed.stats())["searches"]["count"] == 0


async def test_a_run_is_nobody_elses_business(ibid):
    run = await ibid.research(depth=Run.QUICK)

    with as_user("stranger"):
        assert not (await ibid.api.ListRuns(pb.ListRunsRequest())).runs
        for attempt in (ibid.get(run), ibid.events(run), ibid.submit(parent=run.id)):
            with pytest.raises(NotFound):
                await attempt


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"question": " ?\n"}, "empty"),
        ({"question": "why " * 3000}, "limit is 8,000"),
        ({"question": "a\0b"}, "NUL"),
        ({"words": 7}, "50 to 12,000"),
        ({"language": "German, please"}, "`de`"),
        ({"disabled_agents": ["critic"]}, "no agent 'critic'"),
        ({"budget": {"max_tokens": -1}}, "negative"),
        ({"max_steps": 0}, "Set a budget"),
        ({"redo_section": "s1"}, "parent"),
        ({"filter": {"published_after": "01/02/2024"}}, "YYYY-MM-DD"),
        ({"webhook": {"url": "file:///x", "secret": "s"}}, "http or https"),
    ],
)
async def test_a_request_that_cannot_work_is_refused_with_its_cause(ibid, fields, named):
    with pytest.raises(InvalidInput, match=named):
        await ibid.submit(**fields)
