"""Photograph every view at both widths: `python -m tests.browser.tour FOLDER`."""

import asyncio
import sys
import tempfile
from pathlib import Path

from playwright.async_api import expect

from tests.browser.driving import (
    ARTICLES,
    DESKTOP,
    PHONE,
    ask,
    button,
    chromium,
    drop,
    open_tab,
    report_is_done,
    sign_in,
)
from tests.gateway.http.door import finished, post, serving
from tests.testbed import TOPIC, TWO_HOP_QUESTION, running_testbed


async def asking(page, bed):
    yield "ask"
    await drop(page, {"birds.txt": (ARTICLES / "veldra-birds.txt").read_text(), "blank.pdf": ""})
    await expect(page.get_by_text("Not read")).to_be_visible()
    await button(page, "More options").click()
    yield "options"
    await page.reload()
    await ask(page, TOPIC, "Pro", "review the plan", "review the gaps", words=900)
    await expect(button(page, "Approve and research")).to_be_visible()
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
    await bed.reset()
    await button(page, "Cancel").click()


async def reading(page, owner):
    await post(owner, "/v1/runs", {"question": TWO_HOP_QUESTION})
    run = await post(owner, "/v1/runs", {"question": TOPIC, "depth": "DEEP", "words": 900})
    await finished(owner, run["id"])
    await page.goto(f"/runs/{run['id']}")
    await page.locator(".citation").first.hover()
    yield "quote"
    await page.locator(".claim .words").nth(1).click()
    yield "report"
    await page.keyboard.press("Escape")
    for tab in ("Sources", "Images", "Citations", "Receipt"):
        await open_tab(page, tab)
        yield tab.lower()
    await page.keyboard.press("Control+k")
    yield "palette"


async def keeping(page, owner):
    workspace = (await post(owner, "/v1/workspaces", {"name": "Orlen Estuary"}))["id"]
    files = [("files", (path.name, path.read_bytes())) for path in ARTICLES.glob("veldra-*")]
    await post(owner, f"/v1/workspaces/{workspace}/documents", files=files)
    request = {"question": TOPIC, "depth": "DEEP", "workspace": workspace, "no_web": True}
    await finished(owner, (await post(owner, "/v1/runs", request))["id"])
    for name in ("library", "history", "settings", "about", "check"):
        await page.goto(f"/{name}")
        yield name
    await page.goto(f"/library/{workspace}")
    yield "workspace"
    await open_tab(page, "Knowledge graph")
    await asyncio.sleep(3)
    yield "graph"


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
    await page.goto("/history")
    await page.get_by_label("Past research").get_by_role("link").first.click()
    await page.locator(".claim .words").nth(1).click()
    yield "light"
    await page.context.clear_cookies()
    await page.reload()
    yield "sign-in"


async def photograph(page, path):
    await asyncio.sleep(0.3)
    await expect(page.locator(".loading")).to_have_count(0)
    await page.screenshot(path=path.with_suffix(".png"))
    await page.set_viewport_size(PHONE)
    await page.screenshot(path=f"{path}-phone.png")
    await page.set_viewport_size(DESKTOP)


async def main(folder, home):
    async with (
        running_testbed() as bed,
        serving(home, **bed.one_model()) as owner,
        chromium() as browser,
    ):
        page = await browser.new_page(
            base_url=str(owner.base_url), viewport=DESKTOP, reduced_motion="reduce"
        )
        await sign_in(page, owner)
        for part in (
            asking(page, bed),
            reading(page, owner),
            keeping(page, owner),
            checking(page, bed),
        ):
            async for name in part:
                await photograph(page, folder / name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        asyncio.run(main(Path(sys.argv[1]), Path(home)))
