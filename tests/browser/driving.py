"""Chromium, and what a person does in it."""

import shutil
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright, expect

from tests.gateway.http.door import client, door_to, post
from tests.stack import OWNER_KEY, running
from tests.testbed import running_testbed
from tests.testbed.corpus import Article

ROOT = Path(__file__).parents[2]
ARTICLES = ROOT / "tests/testbed/articles"
DESKTOP = {"width": 1440, "height": 900}
LAPTOP = {"width": 1200, "height": 700}
PHONE = {"width": 390, "height": 844}
PATIENCE = 90_000  # milliseconds; only a failure waits it out
HOSTILE_PAGE = Article(
    "pell-lighthouse",
    "Pell lighthouse <img src=x onerror=alert(1)>",
    "The keeper of the Pell lighthouse painted <script>alert(2)</script> on its door in 1911. "
    "The tower stands on a granite ledge and is 41 metres tall. Its lamp burned paraffin until a "
    "cable was laid from the mainland. Visitors may climb the 188 steps on summer afternoons.",
)
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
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

# Where an entity is, once the layout has come to rest: the cursor tells.
_ENTITY_AT_REST = """() => {
  const canvas = document.querySelector("canvas"), picture = canvas?.toDataURL();
  window.still = picture && picture === window.picture ? window.still + 1 : 0;
  window.picture = picture;
  if (window.still < 5) return;
  const {left, right, top, bottom} = canvas.getBoundingClientRect();
  for (let x = Math.ceil(left); x < right; x += 12) {
    for (let y = Math.ceil(top); y < bottom; y += 12) {
      canvas.dispatchEvent(new MouseEvent("mousemove", {clientX: x, clientY: y}));
      if (canvas.style.cursor === "pointer") return [x, y];
    }
  }
}"""

expect.set_options(timeout=PATIENCE)


def build_the_app():
    subprocess.run([sys.executable, ROOT / "scripts/build_web.py"], check=True)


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


@asynccontextmanager
async def signed_in_owner(home, **page_options):
    """All of Ibid on the testbed. Yields a page, the owner's client, the host and the testbed."""
    build_the_app()
    async with (
        running_testbed() as bed,
        running(home, **bed.one_model()) as host,
        door_to(host, home) as url,
        client(url, OWNER_KEY) as owner,
        chromium() as browser,
    ):
        page = await browser.new_page(base_url=url, viewport=DESKTOP, **page_options)
        page.set_default_timeout(PATIENCE)
        await sign_in(page, owner)
        yield page, owner, host, bed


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


async def grab_an_entity(page):
    await page.mouse.move(*await (await page.wait_for_function(_ENTITY_AT_REST)).json_value())
    await page.mouse.down()


async def alter_run(page, run, **changes):
    """Has the page receive a run with these fields, for states that the testbed cannot cause."""
    await page.route(f"**/v1/runs/{run['id']}", lambda route: route.fulfill(json=run | changes))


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
