"""Photograph every view at both widths: `python -m tests.browser.tour FOLDER`.

`report.png` is the README's picture.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from playwright.async_api import expect

from ibid.rpc.context import OWNER
from tests.browser.driving import (
    ARTICLES,
    DESKTOP,
    PHONE,
    alter_run,
    ask,
    button,
    drop,
    open_tab,
    report_is_done,
    signed_in_owner,
)
from tests.browser.graphs import network, record
from tests.gateway.http.door import finished, post
from tests.testbed import TOPIC, TWO_HOP_QUESTION

OUTLINE = {
    "Electricity": "electricity output capacity demand",
    "Jobs and industry": "jobs industry firms workers",
    "Fish and birds": "salmon fish birds mudflats",
    "Floods and silt": "floods silt water quality",
}
OTHER_QUESTIONS = [TWO_HOP_QUESTION, "What did the barrage cost?", "Where did the dunlin go?"]


async def asking(page, bed):
    await page.goto("/")
    yield "ask"
    await drop(page, {"birds.txt": (ARTICLES / "veldra-birds.txt").read_text(), "blank.pdf": ""})
    await expect(page.get_by_text("Not read")).to_be_visible()
    await button(page, "More options").click()
    yield "options"
    await page.reload()
    await ask(page, TOPIC, "Pro", "review the plan", "review the gaps", words=900)
    await edit_the_plan(page)
    yield "plan"
    await button(page, "Approve and research").click()
    await expect(button(page, "Write it now")).to_be_visible()
    yield "gaps"
    await button(page, "Write it now").click()
    await report_is_done(page)
    await open_tab(page, "Research")
    yield "research"
    await bed.control(rules=[{"fault": "stall_midstream", "after_tokens": 90, "skip": 2}])
    await page.goto("/")
    await ask(page, TOPIC, words=1000)
    await expect(page.locator(".claim").nth(4)).to_be_attached()
    yield "watch"
    await button(page, "Cancel").click()
    await expect(page.get_by_text("You cancelled")).to_be_visible()
    yield "cancelled"
    await bed.reset()


async def edit_the_plan(page):
    await page.get_by_label("Title").fill("The Veldra Barrage and its estuary")
    for number, (heading, search) in enumerate(OUTLINE.items(), 1):
        await page.get_by_label(f"Heading of section {number}").fill(heading)
        await page.get_by_label(f"Searches for section {number}").fill(f"Veldra Barrage {search}")


async def reading(page, owner, bed, workspace):
    for question in OTHER_QUESTIONS:
        await finished(owner, (await post(owner, "/v1/runs", {"question": question}))["id"])
    await bed.control(rules=[{"fault": "fabricate", "p": 0.06}])
    await page.goto(f"/?workspace={workspace}")
    await ask(page, TOPIC, "Deep", "review the plan", words=1200)
    await edit_the_plan(page)
    await button(page, "Approve and research").click()
    await report_is_done(page)
    await bed.reset()
    await page.reload()
    await page.locator(".citation").first.hover()
    yield "quote"
    await page.locator("li .claim .words").nth(1).click()
    await page.mouse.move(0, 0)
    yield "report"
    await page.keyboard.press("Escape")
    for tab in ("Sources", "Images", "Citations", "Receipt"):
        await open_tab(page, tab)
        yield tab.lower()
    await page.keyboard.press("Control+k")
    yield "palette"


async def ending_badly(page, owner):
    request = {"question": TOPIC, "filter": {"include_sites": ["nowhere.example"]}}
    run = await finished(owner, (await post(owner, "/v1/runs", request))["id"])
    await page.goto(f"/runs/{run['id']}")
    yield "no-evidence"
    error = {"message": "Every search failed. Check the connection, or set another back end."}
    await alter_run(page, run, state="FAILED", report=None, error=error)
    await page.reload()
    yield "failed"


async def keeping(page, host, workspace):
    await record(host, OWNER, workspace, network(60))
    for name in ("library", "history", "settings", "about", "check"):
        await page.goto(f"/{name}")
        yield name
    await page.goto(f"/library/{workspace}")
    yield "workspace"
    await open_tab(page, "Knowledge graph")
    await page.locator("canvas").scroll_into_view_if_needed()
    await asyncio.sleep(5)
    yield "graph"
    await page.locator(".entity").nth(2).click()
    yield "entity"


async def checking(page, bed):
    await page.goto("/check")
    await page.get_by_label("Text to check").fill(
        "# Power from the tide\n\n"
        "The Veldra Barrage has an installed capacity of 900 megawatts [1]. "
        "That output meets 35 percent of the demand for electricity in Marrow Province [1]. "
        "Its best days are probably behind it [1]. Few schemes are better loved.\n\n"
        "| Year | Output |\n| --- | --- |\n| 2015 | 1,868 gigawatt hours [1] |\n\n"
        f"## References\n\n[1] {bed.url}/web/veldra-power\n"
    )
    await button(page, "Check").click()
    await page.locator(".claim .words").nth(1).click()
    yield "verdicts"
    await page.evaluate("localStorage['ibid-theme'] = 'light'")
    await page.evaluate("document.documentElement.dataset.theme = 'light'")
    yield "verdicts-light"


async def in_the_light(page, bed):
    await page.goto("/")
    yield "ask-light"
    await bed.control(rules=[{"fault": "status", "status": 400}])  # so that the file is quoted
    await drop(page, {"سد.txt": "افتتح سد فيلدرا في عام 1987 بعد تسع سنوات من أعمال البناء."})
    await expect(page.get_by_text("Read", exact=True)).to_be_visible()
    await button(page, "Web").click()
    await ask(page, "متى افتتح سد فيلدرا؟", "Quick")
    await report_is_done(page)
    await page.locator(".claim .words").first.click()
    yield "right-to-left"
    await page.context.clear_cookies()
    await page.reload()
    yield "sign-in"


async def workspace_of_articles(owner):
    workspace = (await post(owner, "/v1/workspaces", {"name": "Orlen Estuary"}))["id"]
    texts = [path.read_text() for path in sorted(ARTICLES.glob("veldra-*"))]
    files = [("files", (f"{text.splitlines()[0]}.txt", text)) for text in texts]
    await post(owner, f"/v1/workspaces/{workspace}/documents", files=files)
    return workspace


async def photograph(page, folder, name):
    await asyncio.sleep(0.3)
    await expect(page.locator(".loading")).to_have_count(0)
    await page.screenshot(path=folder / f"{name}.png")
    await page.set_viewport_size(PHONE)
    await page.screenshot(path=folder / f"{name}-phone.png")
    await page.set_viewport_size(DESKTOP)


async def main(folder, home):
    async with signed_in_owner(home, reduced_motion="reduce") as (page, owner, host, bed):
        workspace = await workspace_of_articles(owner)
        for part in (
            reading(page, owner, bed, workspace),
            asking(page, bed),
            ending_badly(page, owner),
            keeping(page, host, workspace),
            checking(page, bed),
            in_the_light(page, bed),
        ):
            async for name in part:
                await photograph(page, folder, name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        asyncio.run(main(Path(sys.argv[1]), Path(home)))
