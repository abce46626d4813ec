"""What works on an installation with no model: signing in, the library, checks and settings."""

import gzip

import pytest
from playwright.async_api import expect

from ibid.v1.library_pb2 import RecordRunRequest, Relation
from tests.browser.driving import ARTICLES, PHONE, button, drop, faults_of, open_tab, sign_in
from tests.gateway.http.door import client, get, post
from tests.stack import as_user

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


async def test_the_knowledge_graph_is_filtered_and_shows_an_entitys_passages(
    page, api, host, account
):
    def relation(subject, predicate, object, confidence):
        proof = Relation.Proof(quote=f"{subject} {predicate} {object}.", confidence=confidence)
        return Relation(subject=subject, predicate=predicate, object=object, proofs=[proof])

    workspace = (await post(api, "/v1/workspaces", {"name": "Estuary"}))["id"]
    found = [relation("Veldra", "spans", "Orlen", 0.9), relation("Orlen", "feeds", "Dunlin", 0.3)]
    with as_user(account[0]):
        request = RecordRunRequest(workspace=workspace, run_id="run", relations=found)
        await host.peers.library.RecordRun(request)

    await page.goto(f"/library/{workspace}?tab=graph")
    await expect(page.get_by_text("3 entities · 2 relations")).to_be_visible()
    await page.get_by_label("Least confidence").fill("0.6")
    await expect(page.get_by_text("2 entities · 1 relation")).to_be_visible()
    await page.get_by_role("button", name="Veldra").click()
    await expect(page.get_by_text("Veldra spans Orlen.")).to_be_visible()
    assert await faults_of(page) == []
