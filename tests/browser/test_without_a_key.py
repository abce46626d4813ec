"""What works on an installation with no model: digests, the library, checks and settings."""

import gzip
import re

import pytest
from playwright.async_api import expect

from tests.browser.driving import (
    ARTICLES,
    NEXT_FRAME,
    PHONE,
    ask,
    button,
    drop,
    faults_of,
    grab_an_entity,
    open_tab,
    report_is_done,
    sign_in,
)
from tests.browser.graphs import record, relation
from tests.gateway.http.door import client, get, post
from tests.testbed import TOPIC

TERMS = "Be kind. <script>alert(1)</script>"


@pytest.fixture(scope="module")
def variables(testbed):
    return testbed.web() | {"IBID_TERMS": TERMS}


async def test_a_first_visit_is_light_and_says_what_works_without_a_key(visitor, owner):
    replies = []
    visitor.on("response", replies.append)
    await sign_in(visitor, owner)
    await expect(visitor.get_by_text("Ibid already works")).to_be_visible()
    await visitor.evaluate("document.fonts.ready")
    assert "sign-in" not in visitor.url
    assert sum([len(gzip.compress(await reply.body())) for reply in replies]) < 250_000


async def test_a_password_signs_in_and_a_spent_link_does_not(visitor, owner):
    await visitor.goto("/#sign-in=spent")
    await expect(visitor.get_by_role("alert")).to_be_visible()
    assert await faults_of(visitor) == []

    account = {"email": "ada@example.com", "password": "correct horse battery"}
    await post(owner, "/v1/users", account)
    await visitor.get_by_label("Email").fill(account["email"])
    await visitor.get_by_label("Password").fill(account["password"])
    await visitor.keyboard.press("Enter")
    await expect(visitor.get_by_role("navigation")).to_contain_text(account["email"])
    await button(visitor, "Sign out").click()
    await expect(visitor.get_by_role("heading", name="Sign in")).to_be_visible()


async def test_every_page_is_reached_from_a_phone_and_passes_axe(page):
    await page.set_viewport_size(PHONE)
    for name in ("Check a report", "Library", "History", "Settings", "New research", "About"):
        await button(page, "Menu").click()
        await page.get_by_role("link", name=name).click()
        await page.wait_for_function("name => document.title.startsWith(name)", arg=name)
        assert await faults_of(page) == []
    await expect(page.get_by_text(TERMS)).to_be_visible()


async def test_preferences_are_saved_and_a_key_works_until_it_is_revoked(page, api):
    await page.goto("/settings")
    await page.get_by_label("Language").select_option("German")
    await button(page, "Save preferences").click()
    await expect(page.get_by_text("Saved.")).to_be_visible()
    assert (await get(api, "/v1/me/preferences"))["language"] == "de"

    await page.get_by_label("Name of a new key").fill("nightly")
    await page.keyboard.press("Enter")
    async with client(api.base_url, await page.locator(".card code").text_content()) as program:
        assert (await program.get("/v1/me")).status_code == 200
        await button(page, "Revoke this key").first.click()
        await button(page, "Revoke").click()
        await expect(page.get_by_text("nightly")).to_have_count(0)
        assert (await program.get("/v1/me")).status_code == 401


async def test_a_view_that_cannot_load_says_so_and_recovers(page):
    await page.route("**/v1/runs*", lambda route: route.abort())
    await page.get_by_role("link", name="History").click()
    await expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    await page.unroute_all()
    await button(page, "Try again").click()
    await expect(page.get_by_text("No research yet")).to_be_visible()

    await page.context.clear_cookies()
    await page.get_by_role("link", name="Settings").click()
    await expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


async def test_a_pasted_report_gets_verdicts_in_its_tables_too(page, bed):
    true = "The Veldra Barrage has an installed capacity of 900 megawatts"
    await page.goto("/check")
    await page.get_by_label("Text to check").fill(
        f"{true} [1]. {true.replace('900', '650')} [1].\n\n"
        "| Station | Installed capacity |\n| --- | --- |\n"
        "| Veldra Barrage | 900 megawatts [1] |\n\n"
        f"## References\n\n[1] {bed.url}/web/veldra-power\n"
    )
    await button(page, "Check").click()
    await expect(page.locator(".claim[data-verdict=rejected]")).to_contain_text("650")
    await page.get_by_role("table").locator(".citation").hover()
    await expect(page.get_by_role("tooltip")).to_contain_text(true)
    await page.get_by_role("button", name="1 rejected").click()
    await expect(page.get_by_label("Proof")).to_contain_text("650")
    assert await faults_of(page) == []


async def test_a_dropped_report_is_checked_against_its_own_sources(page, bed):
    def citing(sentence, slug):
        return f"{sentence} [1].\n\n## References\n\n[1] {bed.url}/web/{slug}\n"

    await page.goto("/check")
    await expect(page.get_by_label("Text to check")).to_be_visible()
    await drop(page, {"one.md": "One.", "two.md": "Two."})
    await expect(page.get_by_role("alert")).to_contain_text("Drop one file")
    for sentence, slug in {
        "The Veldra Barrage has an installed capacity of 900 megawatts": "veldra-power",
        "The run had shrunk to 5,500 fish by the autumn of 1999": "veldra-fisheries",
    }.items():
        await drop(page, {"report.md": citing(sentence, slug)})
        await page.locator(".claim[data-verdict=supported]").click()
        await expect(page.get_by_label("Proof").locator("mark")).to_contain_text(sentence)
        await button(page, "Check another").click()
        await expect(page.get_by_label("Text to check")).to_be_visible()


async def test_a_digest_says_that_it_is_one(page):
    await ask(page, TOPIC, "Quick")
    await report_is_done(page)
    await expect(page.get_by_role("tabpanel").get_by_role("status")).to_contain_text(["digest"])
    await expect(page.locator(".claim").first).to_be_visible()


async def test_dropped_files_each_get_a_status_and_markup_in_them_stays_text(page):
    name = "<img src=x onerror=alert(1)>.txt"
    fact = "The <b>Orlen</b> ferry carried 4,200 passengers in March."
    # Characters outside the basic plane shift every offset that is counted wrongly.
    await drop(
        page, {name: f"🌊🌊🌊 Notes 𝔸𝔹\n\n{fact}\n\nNothing else happened.", "blank.txt": ""}
    )
    files = page.get_by_label("Files", exact=True).get_by_role("listitem")
    await expect(files).to_contain_text([re.compile(f"{re.escape(name)}Read$"), "Not read"])
    await button(page, "Web").click()
    await ask(page, "How many passengers did the Orlen ferry carry?", "Quick")
    await report_is_done(page)

    await page.locator(".claim", has_text="4,200").first.click()
    await expect(page.get_by_label("Proof").locator("mark")).to_have_text(fact)
    await expect(page.get_by_label("Proof")).to_contain_text(name)
    await expect(page.locator("main img, .report b")).to_have_count(0)


async def test_right_to_left_text_reads_from_the_right(page):
    fact = "افتتح سد فيلدرا في عام 1987 بعد تسع سنوات من أعمال البناء."
    await drop(page, {"سد.txt": fact})
    await expect(page.get_by_text("Read", exact=True)).to_be_visible()
    await button(page, "Web").click()
    await ask(page, "متى افتتح سد فيلدرا؟", "Quick")
    await report_is_done(page)
    await expect(page.get_by_role("heading", level=1)).to_have_css("direction", "rtl")
    await expect(page.locator(".claim").first).to_have_css("direction", "rtl")


async def test_a_workspace_takes_documents_finds_passages_and_gives_them_up(page):
    await page.goto("/library")
    await page.get_by_label("Name of a new workspace").fill("Estuary")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("No documents yet")).to_be_visible()
    await drop(page, {"birds.txt": (ARTICLES / "veldra-birds.txt").read_text()})
    await page.locator("input[type=file]").set_input_files(ARTICLES / "veldra-power.txt")
    documents = page.get_by_role("list", name="Documents").get_by_role("listitem")
    await expect(documents).to_contain_text(["birds.txt", "veldra-power.txt"])
    await button(page, "Remove this document").first.click()
    await button(page, "Remove").click()
    await expect(documents).to_have_count(1)

    await open_tab(page, "Search")
    await page.get_by_label("Search the documents").fill("installed capacity")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("figure").first).to_contain_text("900 megawatts")


async def test_the_knowledge_graph_is_filtered_dragged_and_shows_an_entitys_passages(
    page, api, host, account
):
    workspace = (await post(api, "/v1/workspaces", {"name": "Estuary"}))["id"]
    found = [relation("Veldra", "spans", "Orlen", 0.9), relation("Orlen", "feeds", "Dunlin", 0.3)]
    await record(host, account[0], workspace, found)

    await page.goto(f"/library/{workspace}?tab=graph")
    await expect(page.get_by_text("3 entities · 2 relations")).to_be_visible()
    await page.get_by_label("Least confidence").fill("0.6")
    await expect(page.get_by_text("2 entities · 1 relation")).to_be_visible()
    passage = page.get_by_text("Veldra spans Orlen.")
    await page.get_by_role("button", name="Veldra").click()
    await expect(passage).to_be_visible()
    assert await faults_of(page) == []

    await button(page, "Back to all entities").click()
    canvas = await page.locator("canvas").bounding_box()
    corner = canvas["x"] + 25, canvas["y"] + 25
    await grab_an_entity(page)
    await page.mouse.move(*corner, steps=3)
    await page.mouse.up()
    await expect(passage).to_be_hidden()
    await page.evaluate(NEXT_FRAME)
    await page.mouse.click(*corner)
    await expect(passage).to_be_visible()
