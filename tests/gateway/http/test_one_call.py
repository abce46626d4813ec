"""`POST /api/research`."""

import asyncio
import base64
import io

import docx
import pytest

from tests.gateway.http.door import events_of, finished, get, post, run_labelled, stalled
from tests.testbed import TOPIC

MEMO = "The Harbour Street depot handled 48,210 parcels in March, its busiest month so far."
ABOUT_THE_MEMO = {
    "query": "How many parcels did the Harbour Street depot handle in March?",
    "mode": "corpus",
    "workflowMode": "chat",
}


async def research(http, **body):
    return (await post(http, "/api/research", {"query": TOPIC, "stream": False} | body))["data"]


async def stream(http, **body):
    async with http.stream("POST", "/api/research", json={"query": TOPIC} | body) as reply:
        assert reply.headers["cache-control"] == "no-cache"
        assert reply.headers["x-accel-buffering"] == "no"
        return [(name, data) async for name, _, data in events_of(reply)]


def statuses(result):
    return {each["agent"]: each["status"] for each in result["metadata"]["agentTrace"]}


async def test_a_report_streams_its_milestones_in_order_and_then_the_result(owner, bed):
    *updates, (_, result), last = await stream(owner, workflowMode="research")
    milestones = [data for _, data in updates if "percent" in data]
    assert [(each["type"], each["phase"], each["percent"]) for each in milestones] == [
        ("status", 1, 5),
        ("plan_ready", 1, 10),
        ("models_assigned", 1, 15),
        ("status", 2, 18),
        ("phase_complete", 2, 70),
        ("status", 3, 80),
        ("status", 3, 95),
    ]
    written = [each for each in result["agentResults"] if each["output"] in result["details"]]
    assert (milestones[4]["completedSections"], milestones[4]["failedSections"]) == (
        len(written),
        0,
    )
    agents = {data["status"] for name, data in updates if name == "agent_status"}
    assert agents == {"searching", "synthesizing", "complete"}
    for part in ("overview", "details", "conclusion"):
        assert "[" in result[part]
    assert result["keyInsights"] and result["expertInsights"] and result["factCheck"]
    assert all(each in result["sources"] and each["snippet"] for each in result["references"])
    assert {each["model_used"] for each in result["agentResults"]} == {"sim"}
    assert result["metadata"]["searchProvider"] == "searxng"
    assert result["metadata"]["tokensUsed"] > 0
    assert [name for name, status in statuses(result).items() if status != "done"] == [
        "coding-agent"
    ]
    assert last == ("done", {"type": "complete"})


async def test_planning_returns_the_plan_and_writes_nothing(owner, bed):
    result = await research(owner, workflowMode="planning")
    assert "1. " in result["overview"]
    assert not (result["details"] or result["conclusion"] or result["references"])


async def test_disabled_agents_are_skipped_and_their_parts_are_missing(owner, bed):
    disabled = ["query-intelligence-agent", "summary-agent", "fact-check-agent", "report-agent"]
    result = await research(owner, workflowMode="research", disabledAgents=disabled)
    assert not (result["overview"] or result["keyInsights"] or result["conclusion"])
    assert "(uncertain)" in result["details"]
    assert "factCheck" not in result
    assert {statuses(result)[name] for name in disabled} == {"skipped"}


async def test_the_model_that_is_named_writes(owner, bed):
    result = await research(owner, workflowMode="chat", model="openai/other")
    assert (result["metadata"]["provider"], result["metadata"]["model"]) == ("openai", "other")


def word_file():
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph(MEMO)
    document.save(file)
    return base64.b64encode(file.getvalue()).decode()


@pytest.mark.parametrize("form", ["text", "extracted text", "base64", "data URL"])
async def test_a_file_is_read_and_corpus_mode_stays_off_the_web(owner, bed, form):
    encoded = {"base64": word_file(), "data URL": f"data:application/msword;base64,{word_file()}"}
    file = {
        "fileName": "memo.docx",
        "fileType": "text/plain" if form == "text" else "application/msword",
        "content": encoded.get(form, MEMO),
    }
    namesake = {"fileName": "memo.docx", "content": "The canteen is closed on Fridays."}
    result = await research(owner, **ABOUT_THE_MEMO, files=[file, namesake])
    assert "48,210" in result["overview"]
    assert not (await bed.stats())["searches"]["count"]


async def test_a_file_that_cannot_be_read_is_named(owner, bed):
    files = [{"fileName": "memo.txt", "content": MEMO}, {"fileName": "blank.txt", "content": ""}]
    assert "blank.txt" in (await research(owner, **ABOUT_THE_MEMO, files=files))["details"]


async def test_a_conversation_follows_up_its_last_report_and_no_other_users(owner, bed):
    chat = ABOUT_THE_MEMO | {"conversationId": "7"}
    await research(owner, **chat, userId="ada", files=[{"fileName": "memo.txt", "content": MEMO}])
    assert "48,210" in (await research(owner, **chat, userId="ada"))["overview"]
    second, first = (await get(owner, "/v1/runs", label="ada/7"))["runs"]
    assert second["parent"] == first["id"]
    assert "48,210" not in (await research(owner, **chat, userId="bob"))["overview"]


async def test_an_answer_with_nothing_to_read_opens_with_a_notice(owner, bed):
    result = await research(owner, workflowMode="chat", disabledAgents=["web-search-agent"])
    assert result["overview"].startswith("> ")
    assert not result["references"]


async def test_finding_nothing_is_no_success(owner, bed):
    files = [{"fileName": "menu.txt", "content": "Soup is served on Fridays."}]
    *_, (name, data) = await stream(owner, **ABOUT_THE_MEMO, files=files)
    assert (name, data["type"]) == ("error", "error")
    assert "No evidence" in data["message"]


@pytest.mark.parametrize("wrong", [{"mode": "fast"}, {"disabledAgent": []}, {"query": ""}])
async def test_a_bad_request_is_refused_in_this_apis_shape(owner, wrong):
    reply = await owner.post("/api/research", json={"query": TOPIC} | wrong)
    assert (reply.status_code, reply.json()["success"]) == (400, False)
    assert min(wrong) in reply.json()["error"]


@pytest.mark.parametrize("streamed", [True, False])
async def test_a_dropped_request_cancels_its_run(owner, bed, streamed):
    await stalled(bed)
    body = {"query": f"{TOPIC} Be brief.", "stream": streamed, "userId": f"dropped-{streamed}"}
    waiting = asyncio.create_task(owner.post("/api/research", json=body))
    run = await run_labelled(owner, body["userId"])
    waiting.cancel()
    assert (await finished(owner, run["id"]))["state"] == "CANCELLED"
