"""The web app's first load, and what a long report and a large graph cost the browser.

    python -m tests.bench.web_app

Times are CPU time of the page's main thread, in Chromium without a GPU. A frame at 60 Hz is
16.7 ms. The long report is a real run's sections, repeated; its events are fed in the page.
"""

import asyncio
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import expect

from ibid.rpc.context import OWNER
from tests.browser.driving import (
    NEXT_FRAME,
    alter_run,
    ask,
    grab_an_entity,
    report_is_done,
    signed_in_owner,
)
from tests.browser.graphs import network, record
from tests.gateway.http.door import get, post
from tests.testbed import TOPIC

WORDS, ENTITIES, REPEATS = 10_000, 2_000, 30

BYTES_SENT = """[...performance.getEntriesByType("navigation"),
  ...performance.getEntriesByType("resource")].reduce((sum, e) => sum + e.encodedBodySize, 0)"""
# What moves the report's own text, from its first sentence until the run ends.
WATCH_SHIFTS = """window.shifted = 0;
new PerformanceObserver(list => {
  for (const {value, sources} of list.getEntries()) {
    const inReport = ({node}) => node?.parentElement?.closest(".report");
    if (document.querySelector("[aria-busy=true] .claim") && sources.some(inReport))
      shifted += value;
  }
}).observe({type: "layout-shift"})"""
FED_BY_HAND = """window.EventSource = class extends EventTarget {
  constructor() { super(); window.stream = this; }
  close() {}
}"""
FEED = """events => {
  for (const [type, data] of events)
    stream.dispatchEvent(new MessageEvent(type, {data: JSON.stringify(data)}));
  return new Promise(done => setTimeout(() => requestAnimationFrame(done), 100));
}"""
COUNT_PAINTS = """window.paints = 0;
const {reset} = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.reset = function () { paints++; reset.call(this); }"""
AT_REST = """() => {
  window.idle = paints && paints === window.painted ? window.idle + 1 : 0;
  window.painted = paints;
  return idle > 10;
}"""


@asynccontextmanager
async def timed(page, table, label, times=1):
    """Adds a row to the table. `times` may be an expression for the page to evaluate afterwards."""
    session = await page.context.new_cdp_session(page)
    await session.send("Performance.enable", {"timeDomain": "threadTicks"})
    yield
    await page.evaluate(NEXT_FRAME)
    metrics = (await session.send("Performance.getMetrics"))["metrics"]
    seconds = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
    table.append((label, f"{1000 * seconds / await page.evaluate(str(times)):.1f} ms of CPU"))
    await session.detach()


async def go(page, path):
    """As a link does, without loading the app again."""
    await page.evaluate("path => history.pushState(null, '', path)", path)


def lengthened(report):
    sections, claims = [], []
    while sum(len(claim["text"].split()) for claim in claims) < WORDS:
        copy = len(sections)
        sections += [each | {"id": f"{each['id']}-{copy}"} for each in report["sections"]]
        claims += [each | {"section": f"{each['section']}-{copy}"} for each in report["claims"]]
    return report | {"sections": sections, "claims": claims}


async def real_run(page, table, owner, bed):
    await bed.control(speed=3)
    await page.evaluate(WATCH_SHIFTS)
    run = await ask(page, TOPIC, words=1000)
    await report_is_done(page)
    table.append(
        ("Layout shift of a report being written", f"{await page.evaluate('shifted'):.3f}")
    )
    return await get(owner, f"/v1/runs/{run}")


async def long_report(page, table, run):
    report = lengthened(run["report"])
    name = f"Report of {WORDS:,} words"
    await alter_run(page, run, report=report)
    await page.goto("/about")
    await expect(page.get_by_role("heading", level=1)).to_be_visible()
    async with timed(page, table, f"{name}: open it"):
        await go(page, f"/runs/{run['id']}")
        await page.wait_for_selector(".claim")
    async with timed(page, table, f"{name}: scroll, a frame", REPEATS):
        for _ in range(REPEATS):
            await page.evaluate(f"scrollBy(0, 400), {NEXT_FRAME}")
    async with timed(page, table, f"{name}: open a sentence's proof", REPEATS):
        for n in range(REPEATS):
            sentence = f"document.querySelectorAll('.claim')[{n * 7}]"
            await page.evaluate(f"{sentence}.click(), {NEXT_FRAME}")

    await alter_run(page, run, state="RUNNING", report=None)
    await page.add_init_script(FED_BY_HAND)
    await page.reload()
    await page.wait_for_function("() => window.stream")
    events = [("outline", {"sections": report["sections"]})]
    events += [("sentence", claim) for claim in report["claims"]]
    async with timed(page, table, f"{name}: replay its events after a reload"):
        await page.evaluate(FEED, events[:-REPEATS])
    await page.emulate_media(reduced_motion="reduce")  # Or the spinner's frames are counted too.
    async with timed(page, table, f"{name}: add one of its last sentences", REPEATS):
        for event in events[-REPEATS:]:
            await page.evaluate(FEED, [event])
    await expect(page.locator(".claim")).to_have_count(len(report["claims"]))


async def large_graph(page, table, owner, host):
    workspace = (await post(owner, "/v1/workspaces", {"name": "Large"}))["id"]
    await record(host, OWNER, workspace, network(ENTITIES))
    await page.goto("/about")
    await page.evaluate(f"() => {{{COUNT_PAINTS}}}")
    await go(page, f"/library/{workspace}?tab=graph")
    name = f"Graph of {ENTITIES:,} entities"
    await expect(page.get_by_text(f"{ENTITIES:,} entities")).to_be_visible()
    await page.evaluate("paints = 0")
    async with timed(page, table, f"{name}: lay it out, a frame", "paints"):
        await page.wait_for_function(AT_REST, timeout=0)
    await grab_an_entity(page)
    box = await page.locator("canvas").bounding_box()
    await page.evaluate("paints = 0")
    async with timed(page, table, f"{name}: drag an entity, a frame", "paints"):
        await page.mouse.move(box["x"] + 300, box["y"] + 100, steps=REPEATS)
    await page.mouse.up()
    await page.wait_for_function(AT_REST, timeout=0)
    await page.evaluate("paints = 0")
    async with timed(page, table, f"{name}: zoom, a frame", "paints"):
        for _ in range(REPEATS):
            await page.mouse.wheel(0, -30)
            await page.evaluate(NEXT_FRAME)


async def rows() -> list[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as home:
        async with signed_in_owner(Path(home)) as (page, owner, host, bed):
            await page.wait_for_load_state("networkidle")
            table = [("First load, as sent", f"{await page.evaluate(BYTES_SENT) / 1000:.0f} kB")]
            await long_report(page, table, await real_run(page, table, owner, bed))
            await large_graph(page, table, owner, host)
    return table


if __name__ == "__main__":
    for label, value in asyncio.run(rows()):
        print(f"{label:<64}{value:>18}")
