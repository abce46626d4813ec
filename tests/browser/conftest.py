import json
import shutil

import pytest
from filelock import FileLock

from tests.browser.driving import HOSTILE_PAGE, LAPTOP, PATIENCE, build_the_app, chromium, sign_in
from tests.gateway.http.door import client, new_user
from tests.stack import running
from tests.testbed import running_testbed
from tests.testbed.corpus import Corpus


@pytest.fixture(scope="package")
async def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with FileLock(tmp_path_factory.getbasetemp().parent / "ibid-web.lock"):
        build_the_app()
    async with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
async def testbed(browser, tmp_path_factory):
    corpus = tmp_path_factory.mktemp("web") / "corpus.jsonl"
    articles = [*Corpus.bundled().articles.values(), HOSTILE_PAGE]
    rows = [{"id": each.slug, "title": each.title, "text": each.text} for each in articles]
    corpus.write_text("\n".join(map(json.dumps, rows)))
    async with running_testbed(corpus=corpus) as bed:
        yield bed


@pytest.fixture(scope="module")
def variables(testbed):
    return testbed.one_model() | {"IBID_MODEL": "openai/sim,openai/spare"}


@pytest.fixture(scope="module")
async def host(variables, tmp_path_factory):
    limits = {"IBID_REQUESTS_PER_ADDRESS": "10000"}
    async with running(tmp_path_factory.mktemp("home"), **variables, **limits) as host:
        yield host


@pytest.fixture(scope="module")
async def window(browser, owner):
    """Opening a window costs Chromium far more than a tab, so a blank tab keeps this one open."""
    options = {"base_url": str(owner.base_url), "viewport": LAPTOP, "reduced_motion": "reduce"}
    async with await browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE)
        await context.new_page()
        yield context


@pytest.fixture
async def visitor(window, owner, bed):
    """A page with nobody signed in. It may not throw, break its policy or call another site."""
    origin, faults = str(owner.base_url), []
    await window.clear_cookies()
    await window.set_offline(False)
    page = await window.new_page()
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: origin in sent.url or faults.append(sent.url))
    yield page
    await page.evaluate("localStorage.clear()")
    await page.close()
    assert faults == []


@pytest.fixture
async def account(owner):
    """A new user's id and key, so that no test sees another's history."""
    return await new_user(owner)


@pytest.fixture
async def api(owner, account):
    async with client(owner.base_url, account[1]) as api:
        yield api


@pytest.fixture
async def page(visitor, owner, account):
    await sign_in(visitor, owner, account[0])
    return visitor
