"""Asking, watching and reading."""

import re

from playwright.async_api import expect

from tests.browser.driving import (
    HOSTILE_PAGE,
    PHONE,
    alter_run,
    ask,
    button,
    faults_of,
    open_tab,
    report_is_done,
)
from tests.gateway.http.door import finished, get, post, stalled
from tests.testbed import TOPIC


async def researched(page, api, **request):
    made = await post(api, "/v1/runs", {"question": TOPIC, "depth": "DEEP", "words": 500} | request)
    run = await finished(api, made["id"])
    await page.goto(f"/runs/{run['id']}")
    await report_is_done(page)
    return run


async def sentences_on(page):
    return await page.locator("span.claim .words").all_text_contents()


async def test_a_question_becomes_a_report_whose_sentences_open_their_passages(page, api):
    run = await ask(page, TOPIC)
    await report_is_done(page)
    claims = (await get(api, f"/v1/runs/{run}"))["report"]["claims"]
    assert await sentences_on(page) == [claim["text"] for claim in claims if not claim["cells"]]

    await page.locator(".citation").first.hover()
    await expect(page.get_by_role("tooltip")).to_contain_text(claims[0]["citations"][0]["quote"])
    await page.locator(".claim .words").nth(1).click()
    passage = page.get_by_label("Proof").locator("mark")
    await expect(passage).to_have_text(claims[1]["citations"][0]["quote"])
    await expect(passage).to_be_in_viewport()
    assert await faults_of(page) == []

    await page.keyboard.press("Escape")
    for tab, shown in {
        "Research": "openai/",
        "Sources": "cited by",
        "Images": "No images",
        "Citations": "Which section rests on which source",
        "Receipt": "Model calls",
    }.items():
        await open_tab(page, tab)
        await expect(page.get_by_role("tabpanel")).to_contain_text(shown)
        assert await faults_of(page) == []


async def test_the_proof_is_reached_and_left_by_keyboard_on_a_phone_in_the_light_theme(page, api):
    await page.set_viewport_size(PHONE)
    await page.goto("/settings")
    await page.get_by_role("radio", name="Light").check()
    claims = (await researched(page, api, depth="QUICK"))["report"]["claims"]
    assert await faults_of(page) == []

    citation = page.locator(".citation").first
    await citation.press("Enter")
    await expect(page.get_by_label("Proof")).to_be_focused()
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("Proof").locator(".judgement")).to_contain_text(
        claims[1]["text"]
    )
    assert await faults_of(page) == []
    await page.keyboard.press("Escape")
    await expect(citation).to_be_focused()


async def test_a_report_is_copied_exported_and_said_to_be_reused(page, api):
    run = await researched(page, api, depth="QUICK")
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await button(page, "Copy").click()
    await expect(button(page, "Copied")).to_be_visible()
    assert await page.evaluate("navigator.clipboard.readText()") == run["report"]["markdown"]

    saved = {}
    for ending in ("pdf", "docx", "html", "md", "txt", "csv", "json"):
        await button(page, "Export").click()
        async with page.expect_download() as saving:
            await page.get_by_role("menuitem", name=f".{ending}").click()
        download = await saving.value
        assert download.suggested_filename.endswith(f".{ending}")
        saved[ending] = (await download.path()).read_bytes()
    assert saved.pop("pdf").startswith(b"%PDF")
    assert saved.pop("docx").startswith(b"PK")
    assert all(b"Veldra" in text for text in saved.values())

    await researched(page, api, depth="QUICK")
    await expect(page.get_by_text("This answer is reused")).to_be_visible()


async def test_a_section_is_redone_and_a_follow_up_is_answered(page, api):
    first = await researched(page, api)
    await page.get_by_role("button", name="Redo").first.click()
    await page.get_by_label("What should change?").fill("Say more about the turbines")
    await button(page, "Redo").click()
    await expect(page.get_by_role("link", name="Follows")).to_have_attribute(
        "href", f"/runs/{first['id']}"
    )
    await report_is_done(page)

    question = "How many turbines does the Veldra Barrage have?"
    await page.evaluate("scrollTo(0, 200)")
    await page.get_by_label("Follow-up question").press_sequentially(question[:3])
    assert await page.evaluate("scrollY") == 200
    await page.get_by_label("Follow-up question").fill(question)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", level=1)).to_have_text(question)
    await report_is_done(page)
    assert await sentences_on(page)


async def test_an_edited_plan_survives_a_reload_and_a_lost_connection(page, api):
    run = await ask(page, TOPIC, "Deep", "review the plan")
    await expect(button(page, "Approve and research")).to_be_visible()
    await page.reload()
    await page.get_by_label("Heading of section 1").fill("Birds of the estuary")
    assert await faults_of(page) == []

    await page.context.set_offline(True)
    await page.evaluate("stop()")
    await expect(page.get_by_text("The connection was lost")).to_be_visible()
    await page.context.set_offline(False)
    await button(page, "Approve and research").click()

    await report_is_done(page)
    await expect(page.get_by_role("heading", name="Birds of the estuary")).to_be_visible()
    await open_tab(page, "Research")
    await expect(page.get_by_text("Planning the report")).to_have_count(1)
    assert (await get(api, f"/v1/runs/{run}"))["state"] == "COMPLETE"


async def test_sentences_are_proved_as_they_arrive_and_a_reload_keeps_them(page, api, bed):
    await bed.control(rules=[{"fault": "stall_midstream", "after_tokens": 90, "skip": 1}])
    run = await ask(page, TOPIC, words=1000)
    await page.locator("span.claim .words").first.click()
    await expect(page.get_by_label("Proof").locator("mark")).to_be_visible()
    shown = await sentences_on(page)

    await page.reload()
    for sentence in shown:
        await expect(page.get_by_role("article")).to_contain_text(sentence)
    await expect(page.get_by_role("img", name="Pipeline")).to_have_accessible_name(
        re.compile("gather, write")
    )
    assert await faults_of(page) == []
    await post(api, f"/v1/runs/{run}/cancel", {})


async def test_the_gap_review_can_be_answered_by_writing_now(page):
    await ask(page, TOPIC, "Pro", "review the gaps")
    await expect(button(page, "Write it now")).to_be_visible()
    await expect(page.get_by_label("Mind map")).to_be_visible()
    assert await faults_of(page) == []
    await button(page, "Write it now").click()
    await report_is_done(page)


async def test_a_run_is_steered_hurried_and_cancelled(page, api, bed):
    await stalled(bed)
    run = await ask(page, TOPIC)
    await page.get_by_label("Steer the research").fill("Leave out tourism")
    await page.keyboard.press("Enter")
    await expect(page.get_by_placeholder("Noted")).to_be_empty()
    async with page.expect_response("**/input") as hurrying:
        await button(page, "Finish now").click()
    reply = await hurrying.value
    assert (reply.status, reply.request.post_data_json) == (200, {"action": "FINISH"})
    await button(page, "Cancel").click()
    await expect(page.get_by_text("You cancelled this research")).to_be_visible()
    assert (await get(api, f"/v1/runs/{run}"))["state"] == "CANCELLED"


async def test_markup_in_a_pages_title_and_a_models_reply_stays_text(page):
    await ask(page, "What did the keeper of the Pell lighthouse paint on its door?", "Quick")
    await report_is_done(page)
    sentence = page.locator(".claim", has_text="<script>alert(2)</script>").first
    await sentence.locator(".citation").hover()
    await expect(page.get_by_role("tooltip")).to_contain_text(HOSTILE_PAGE.title)
    await sentence.locator(".citation").click()
    for tab in ("Sources", "Citations", "Receipt"):
        await open_tab(page, tab)
        await expect(page.get_by_role("tabpanel")).to_contain_text(HOSTILE_PAGE.title)
        await expect(page.locator("main img, main script")).to_have_count(0)


async def test_folded_options_count_and_a_run_without_evidence_says_what_to_try(page):
    await page.get_by_label("Question").fill(TOPIC)
    await button(page, "More options").click()
    await page.get_by_label("Only these sites").fill("nowhere.example, elsewhere.example")
    await page.get_by_label("Published after").fill("2020-01-31")
    await page.get_by_label("Model calls").fill("9")
    await page.get_by_label("Conclusion").uncheck()
    assert await faults_of(page) == []
    await button(page, "More options").click()
    async with page.expect_request(lambda request: request.method == "POST") as asking:
        await button(page, "Research").click()
    assert (await asking.value).post_data_json == {
        "question": TOPIC,
        "depth": "AUTO",
        "budget": {"max_model_calls": 9},
        "filter": {
            "include_sites": ["nowhere.example", "elsewhere.example"],
            "published_after": "2020-01-31",
        },
        "disabled_agents": ["conclusion"],
    }
    await expect(page.get_by_text("No evidence was found")).to_be_visible()
    await page.get_by_role("link", name="ask again").click()
    await expect(page.get_by_label("Question", exact=True)).to_have_value(TOPIC)


async def test_pictures_wait_to_be_asked_for_and_only_web_addresses_are_links(page, api):
    run = await researched(page, api, depth="QUICK")
    picture = {"url": f"{api.base_url}/icon.svg", "title": "Dam", "page_url": "javascript:alert(1)"}
    await alter_run(page, run, report=run["report"] | {"images": [picture]})
    await page.goto(f"/runs/{run['id']}?tab=images")
    await expect(page.get_by_role("figure")).to_contain_text("Dam")
    await expect(page.locator("main img, main a")).to_have_count(0)
    await button(page, "Load 1 image").click()
    await expect(page.locator("main img")).to_be_visible()


async def test_history_is_searched_with_ctrl_k_and_deleted_from(page, api):
    run = await researched(page, api, depth="QUICK")
    await post(api, "/v1/runs", {"question": "hello"})
    await page.goto("/history")
    await expect(page.get_by_label("Past research").get_by_role("listitem")).to_have_count(2)
    await page.keyboard.press("Control+k")
    await page.get_by_role("combobox").fill("orlen")
    await expect(page.get_by_role("option")).to_have_count(1)
    assert await faults_of(page) == []
    await page.keyboard.press("Enter")
    await page.wait_for_url(f"**/runs/{run['id']}")

    await page.go_back()
    await button(page, "Delete this research").last.click()
    await button(page, "Delete").click()
    await expect(page.get_by_label("Past research").get_by_role("listitem")).to_have_count(1)
    await page.goto(f"/runs/{run['id']}")
    await expect(page.get_by_role("heading", name="No such research")).to_be_visible()


async def test_an_agent_says_when_it_fell_back_to_another_model(page, api, bed):
    await bed.control(rules=[{"fault": "status", "model": "sim", "status": 404}])
    await researched(page, api, depth="QUICK")
    await open_tab(page, "Research")
    await expect(page.get_by_role("tabpanel")).to_contain_text("openai/spare · fallback")
