"""Requests go only to servers started here. Other addresses are classified, never contacted."""

import asyncio
import gzip
import tracemalloc
from contextlib import aclosing, asynccontextmanager
from ipaddress import ip_address

import pytest

from ibid.errors import BadSetting
from ibid.fetching import Fetcher, NotFetched, Refused, guarded_client
from ibid.fetching.guard import is_public
from ibid.shared import open_shared_state
from tests.services.retrieval.web import running_web
from tests.stack import settings_for


@pytest.fixture
async def web():
    async with running_web() as running:
        yield running


@pytest.fixture
def fetching(tmp_path):
    @asynccontextmanager
    async def opened(**variables):
        settings = settings_for(tmp_path, **{"IBID_FETCH_ALLOW": "127.0.0.1"} | variables)
        shared = open_shared_state(settings)
        async with aclosing(Fetcher(settings, shared)) as fetcher:
            yield fetcher
        await shared.close()

    return opened


@pytest.fixture
async def fetcher(fetching):
    async with fetching(IBID_FETCH_MEGABYTES="1") as opened:
        yield opened


NOT_PUBLIC = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.9
    198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1
    ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1"""


def test_only_addresses_on_the_open_internet_are_public():
    assert not [address for address in NOT_PUBLIC.split() if is_public(ip_address(address))]
    for address in ("8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"):
        assert is_public(ip_address(address))


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:7f00:1]"]
)
async def test_loopback_is_refused_however_it_is_spelt(web, tmp_path, host):
    async with guarded_client(settings_for(tmp_path)) as client:
        with pytest.raises(Refused, match="IBID_FETCH_ALLOW"):
            await client.post(web.url("/hook", host))
    assert not web.visits


@pytest.mark.parametrize("allowed", ["LocalHost", "127.0.0.0/24", "10.0.0.0/8, 127.0.0.1"])
async def test_the_operators_own_hosts_and_ranges_are_reached(web, fetching, allowed):
    web.serve("/page", text="Hello")
    async with fetching(IBID_FETCH_ALLOW=allowed) as fetcher:
        assert (await fetcher.get(web.url("/page", "localhost"))).data == b"Hello"


async def test_a_redirect_is_checked_like_the_first_request(web, fetching, tmp_path):
    web.redirect("/out", web.serve("/inner", text="Private"))
    async with fetching(IBID_FETCH_ALLOW="localhost") as fetcher:
        with pytest.raises(Refused):
            await fetcher.get(web.url("/out", "localhost"))
    async with guarded_client(settings_for(tmp_path, IBID_FETCH_ALLOW="localhost")) as client:
        with pytest.raises(Refused):
            await client.get(web.url("/out", "localhost"), follow_redirects=True)
    assert len(web.asked("/out")) == 2 and not web.asked("/inner")


async def test_only_web_addresses_are_opened(web, fetcher, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Private")
    for address in (
        notes.as_uri(),
        web.redirect("/out", notes.as_uri()),
        "",
        "http://",
        "http://[",
    ):
        with pytest.raises((Refused, NotFetched)):
            await fetcher.get(address)


async def test_robots_txt_is_asked_for_once_and_obeyed_after_redirects_too(web, fetcher):
    web.serve(
        "/robots.txt", text="User-agent: ibid\nDisallow: /*/drafts\n\nUser-agent: *\nDisallow: /"
    )
    public, draft = web.serve("/a/page", text="Hello"), web.serve("/a/drafts", text="Not yet")
    assert all(
        page.data == b"Hello" for page in await asyncio.gather(*map(fetcher.get, [public] * 3))
    )
    for address in (draft, web.redirect("/latest", draft)):
        with pytest.raises(NotFetched, match=r"robots\.txt"):
            await fetcher.get(address)
    assert len(web.asked("/robots.txt")) == 1 and not web.asked("/a/drafts")


async def test_a_site_whose_robots_txt_is_down_is_left_alone_until_it_is_back(web, fetcher):
    url = web.serve("/page", text="Hello")
    web.serve("/robots.txt", status=503)
    with pytest.raises(NotFetched, match="503"):
        await fetcher.get(url)
    web.serve("/robots.txt", status=404)
    assert (await fetcher.get(url)).data == b"Hello"


async def test_the_operators_own_hosts_are_not_paced(web, fetcher):
    web.serve("/robots.txt", text="User-agent: *\nCrawl-delay: 600")
    url = web.serve("/page", text="Hello")
    assert [(await fetcher.get(url)).data for _ in range(2)] == [b"Hello"] * 2


async def test_a_compressed_page_is_inflated_only_up_to_the_limit(web, fetcher):
    packed = {"headers": {"Content-Encoding": "gzip"}}
    small = web.serve("/small", body=gzip.compress(b"Hello"), **packed)
    assert (await fetcher.get(small)).data == b"Hello"
    large = web.serve("/large", body=gzip.compress(bytes(40 << 20)), **packed)
    tracemalloc.start()
    try:
        with pytest.raises(NotFetched, match="larger than 1 MB"):
            await fetcher.get(large)
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"body": bytes(2 << 20)}, "larger than 1 MB"),
        ({"body": b"plain", "headers": {"Content-Encoding": "gzip"}}, "damaged"),
        ({"body": b"", "content_type": "video/mp4"}, "recording"),
        ({"status": 302, "headers": {"Location": "/page"}}, "without end"),
        ({"status": 451}, "451"),
    ],
)
async def test_a_page_that_cannot_be_had_says_why(web, fetcher, reply, reason):
    with pytest.raises(NotFetched, match=reason):
        await fetcher.get(web.serve("/page", **reply))


async def test_a_page_that_never_comes_is_given_up(web, fetching):
    async with fetching(IBID_FETCH_SECONDS="0.2") as fetcher:
        with pytest.raises(NotFetched, match=r"within 0\.2 seconds"):
            await fetcher.get(web.serve("/page", wait=asyncio.Event()))


async def test_cookies_are_not_carried_from_one_request_to_the_next(web, fetcher):
    url = web.serve("/page", text="Hello", headers={"Set-Cookie": "reader=first"})
    await fetcher.get(url), await fetcher.get(url)
    assert "Cookie" not in web.visits[-1].headers


async def test_a_proxy_carries_requests_and_does_not_lift_the_guard(web, fetching):
    async with running_web() as proxy:
        proxy.serve("/page", text="By proxy")
        async with fetching(IBID_FETCH_PROXY=proxy.url()) as fetcher:
            assert (await fetcher.get(web.url("/page"))).data == b"By proxy"
        async with fetching(IBID_FETCH_PROXY=proxy.url(), IBID_FETCH_ALLOW="") as fetcher:
            with pytest.raises(Refused):
                await fetcher.get(web.url("/page"))
    assert not web.visits


@pytest.mark.parametrize(
    "setting",
    [
        {"IBID_FETCH_ALLOW": "http://wiki.example"},
        {"IBID_FETCH_ALLOW": "10.0.0.0/99"},
        {"IBID_FETCH_PROXY": "proxy.example:3128"},
        {"SEARXNG_URL": "localhost:8080"},
    ],
)
def test_a_setting_that_could_never_work_is_refused(tmp_path, setting):
    with pytest.raises(BadSetting, match=next(iter(setting))):
        settings_for(tmp_path, **setting)
