"""Chromium, and what a person does in it."""

import shutil
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright, expect

from tests.gateway.http.door import post

ROOT = Path(__file__).parents[2]
ARTICLES = ROOT / "tests/testbed/articles"
DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
_AXE = ROOT / "gateway/web/node_modules/axe-core/axe.min.js"
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Dropped on the page, as from a file manager.
_DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""

expect.set_options(timeout=30_000)


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=_QUIET
        )


async def sign_in(page, owner, user=""):
    link = await post(owner, "/v1/sign-in-links", {"user": user})
    await page.goto(f"/#sign-in={link['token']}")
    await expect(page.get_by_label("Question")).to_be_visible()


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


async def open_tab(page, name):
    await page.get_by_role("tab", name=name).click()


async def drop(page, files):
    await page.evaluate(_DROP, files)


async def ask(page, question, depth="Deep", *ticked, words=500):
    await page.get_by_label("Question").fill(question)
    await page.get_by_role("radio", name=depth).check()
    await button(page, "More options").click()
    await page.get_by_label("Length in words").fill(str(words))
    for option in ticked:
        await page.get_by_label(option).check()
    await page.get_by_label("Question").press("Enter")
    await page.wait_for_url("**/runs/*")
    return page.url.rpartition("/")[2]


async def report_is_done(page):
    await expect(button(page, "Export")).to_be_visible()


async def faults_of(page):
    """What axe finds serious, and whether the page is wider than its window."""
    await expect(page.locator(".loading")).to_have_count(0)
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(_AXE.read_text())
    found = await page.evaluate("axe.run({resultTypes: ['violations']})")
    faults = [
        f"{violation['id']}: {violation['nodes'][0]['html']}"
        for violation in found["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    wide = await page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return faults + ["the page scrolls sideways"] * wide
