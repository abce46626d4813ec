"""Each back end against a loopback copy of its documented replies and errors."""

import pytest
from ddgs.engines.duckduckgo import Duckduckgo

from ibid.errors import BadSetting
from ibid.v1.retrieval_pb2 import ProbeSearchRequest
from tests.services.retrieval.user import QUESTION, outcomes, prose, retrieval_for, text_of
from tests.stack import NOWHERE

KEY = "search-key-for-tests"
KEYS = dict.fromkeys(("TAVILY_API_KEY", "SERPER_API_KEY", "BRAVE_API_KEY", "OPENALEX_API_KEY"), KEY)
PATHS = {
    "searxng": "/searxng/search",
    "tavily": "/tavily/search",
    "serper": "/serper/search",
    "brave": "/brave/res/v1/web/search",
    "wikipedia": "/wikipedia/w/api.php",
    "arxiv": "/arxiv/api/query",
    "openalex": "/openalex/works",
}
TEXT, OTHER_TEXT = prose("lighthouse", 2)
PERIOD = {"published_after": "2020-01-01", "published_before": "2024-12-31"}


def feed(*entries):
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entries)}</feed>'


PREPRINT = feed(
    "<entry><id>http://arxiv.org/abs/2301.00001v1</id><title>Beacons\n  at sea</title>"
    f"<published>2023-01-02T03:04:05Z</published><summary>{OTHER_TEXT}</summary></entry>"
)


@pytest.fixture
def using(web, tmp_path):
    return lambda names, **more: retrieval_for(web, tmp_path, IBID_SEARCH=names, **KEYS | more)


@pytest.fixture
def url(web):
    return web.publish("/lights", "Lights", TEXT)


@pytest.fixture
def duckduckgo(web, monkeypatch):
    """Leaves ddgs with one engine, which is on `web`."""
    monkeypatch.setattr(Duckduckgo, "search_url", web.url("/duckduckgo"))
    monkeypatch.setattr("ddgs.ddgs.ENGINES", {"text": {"duckduckgo": Duckduckgo}})
    return lambda **reply: web.serve("/duckduckgo", content_type="text/html", **reply)


async def test_tavily_sends_the_text_so_only_pages_without_it_are_fetched(web, using, url):
    results = [
        {"url": web.url("/sent"), "title": "Sent \ud83d", "raw_content": OTHER_TEXT},
        {"url": url, "title": "Lights", "raw_content": None},
        {"url": "javascript:void(0)", "title": "Script", "raw_content": TEXT},
    ]
    web.serve(PATHS["tavily"], json={"results": results, "images": [web.url("/lamp.png")]})
    async with using("tavily") as user:
        limits = PERIOD | {"exclude_sites": ["example.org"]}
        evidence = await user.gather(queries=["lighthouse " * 100], scope={"filter": limits})
    assert {passage.text for passage in evidence.passages} == {TEXT, OTHER_TEXT}
    assert {source.title for source in evidence.sources} == {"Sent", "Lights"}
    assert [image.url for image in evidence.images] == [web.url("/lamp.png")]
    assert not web.asked("/sent") and not web.asked("/lamp.png")
    [sent] = web.asked(PATHS["tavily"])
    assert sent.headers["Authorization"] == f"Bearer {KEY}"
    assert len(sent.json["query"]) < 400
    assert (sent.json["start_date"], sent.json["exclude_domains"]) == (
        "2020-01-01",
        ["example.org"],
    )


async def test_serper_gives_dates_and_for_the_question_itself_pictures(web, using, url):
    web.serve(PATHS["serper"], json={"organic": [{"link": url, "date": "Mar 3, 2024"}]})
    picture = {"title": "A lamp", "imageUrl": web.url("/lamp.png"), "link": url}
    web.serve("/serper/images", json={"images": [picture]})
    async with using("serper") as user:
        evidence, section = await user.gather(), await user.gather(focus="Lamps")
    assert evidence.sources[0].published == "2024-03-03"
    assert [(image.title, image.page_url) for image in evidence.images] == [("A lamp", url)]
    assert not section.images
    assert web.asked(PATHS["serper"])[0].headers["X-API-KEY"] == KEY


async def test_brave_is_sent_a_short_query_and_the_period(web, using, url):
    hit = {"url": url, "title": "Lights", "page_age": "2022-05-06T00:00:00"}
    web.serve(PATHS["brave"], json={"web": {"results": [hit]}})
    async with using("brave") as user:
        evidence = await user.gather(queries=["lamp " * 70], scope={"filter": PERIOD})
    assert (text_of(evidence), evidence.sources[0].published) == (TEXT, "2022-05-06")
    [sent] = web.asked(PATHS["brave"])
    assert (len(sent.query["q"].split()), sent.query["freshness"]) == (50, "2020-01-01to2024-12-31")
    assert sent.headers["X-Subscription-Token"] == KEY


async def test_wikipedia_is_asked_in_the_querys_language_with_the_contact(web, using):
    web.serve("/en/w/api.php", json={"query": {"search": [{"title": "Who lit it?"}]}})
    web.publish("/en/wiki/Who_lit_it?", "Lights", TEXT)
    more = {"WIKIPEDIA_BASE_URL": web.url("/{language}"), "IBID_CONTACT": "keeper@example.org"}
    async with using("wikipedia", **more) as user:
        assert text_of(await user.gather()) == TEXT
    assert web.visits[0].headers["User-Agent"].endswith("(keeper@example.org)")


async def test_ddgs_results_are_read(using, url, duckduckgo):
    duckduckgo(text=f'<div class="body"><h2>Lights</h2><a href="{url}">Lighthouses</a></div>')
    async with using("ddgs") as user:
        assert text_of(await user.gather()) == TEXT


async def test_silence_from_ddgs_is_a_block_unless_another_engine_agrees(web, using, duckduckgo):
    duckduckgo(status=202, text="Select all squares containing a duck.")
    web.serve(PATHS["wikipedia"], json={"query": {"search": []}})
    web.finds()
    async with using("ddgs,wikipedia") as user:
        assert outcomes(await user.gather()) == [
            ("ddgs", "BLOCKED"),
            ("wikipedia", "NOTHING_FOUND"),
        ]
    async with using("ddgs,searxng") as user:
        assert {outcome for _, outcome in outcomes(await user.gather())} == {"NOTHING_FOUND"}


async def test_papers_are_searched_beside_the_web_only_when_asked_for(web, using, url):
    web.finds(url)
    web.serve(PATHS["arxiv"], text=PREPRINT)
    abstract = {"ships.": [3], "Lighthouses": [0], "warn": [2], "reliably": [1]}
    work = {"doi": "https://doi.org/10.1/x", "abstract_inverted_index": abstract}
    web.serve(PATHS["openalex"], json={"results": [work, {"id": "closed and without abstract"}]})
    async with using("searxng,arxiv,openalex") as user:
        assert outcomes(await user.gather()) == [("searxng", "FOUND")]
        evidence = await user.gather(scholarly=True, scope={"filter": PERIOD})
    assert {p.text for p in evidence.passages} == {
        TEXT,
        OTHER_TEXT,
        "Lighthouses reliably warn ships.",
    }
    sources = {source.domain: source for source in evidence.sources}
    assert (sources["arxiv.org"].title, sources["arxiv.org"].published) == (
        "Beacons at sea",
        "2023-01-02",
    )
    assert sources["doi.org"].quality > sources["127.0.0.1"].quality
    assert web.asked(PATHS["arxiv"])[0].query["search_query"] == (
        "all:lighthouses AND all:warn AND all:ships "
        "AND submittedDate:[202001010000 TO 202412312359]"
    )


async def test_a_back_ends_rate_is_kept_across_runs(web, using):
    web.serve(PATHS["wikipedia"], json={"query": {"search": []}})
    async with using("wikipedia") as user:
        runs = [await user.gather(queries=[f"{run} {n}" for n in range(6)]) for run in "ab"]
    assert len(web.asked(PATHS["wikipedia"])) == 10
    assert [outcome for _, outcome in outcomes(runs[1])].count("BLOCKED") == 2


def reply(status, body):
    return {"status": status, "text" if isinstance(body, str) else "json": body}


CAPTCHA = {"results": [], "unresponsive_engines": [["duckduckgo", "CAPTCHA"]]}
BAD_QUERY = feed("<entry><id>http://arxiv.org/api/errors#bad</id></entry>")


@pytest.mark.parametrize(
    ("name", "status", "body", "outcome", "advice"),
    [
        ("searxng", 200, {"results": [], "unresponsive_engines": []}, "NOTHING_FOUND", ""),
        ("searxng", 200, CAPTCHA, "BLOCKED", "CAPTCHA"),
        ("searxng", 403, "Forbidden", "BLOCKED", "search.formats"),
        ("searxng", 200, "<html>Sign in to the guest network</html>", "FAILED", "SEARXNG_URL"),
        ("tavily", 401, {"detail": {"error": f"Invalid key {KEY}"}}, "FAILED", "TAVILY_API_KEY"),
        ("tavily", 429, {"detail": {"error": "Rate limit"}}, "BLOCKED", "Wait"),
        ("tavily", 432, {"detail": {"error": "Plan limit"}}, "OUT_OF_CREDIT", "allowance"),
        ("tavily", 433, {"detail": {"error": "Pay-as-you-go limit"}}, "OUT_OF_CREDIT", "allowance"),
        ("serper", 400, {"message": "Not enough credits"}, "OUT_OF_CREDIT", "allowance"),
        ("serper", 403, {"message": "Unauthorized."}, "FAILED", "SERPER_API_KEY"),
        ("brave", 200, {"type": "search"}, "NOTHING_FOUND", ""),
        (
            "brave",
            422,
            {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}},
            "FAILED",
            "BRAVE_API_KEY",
        ),
        ("brave", 429, {"error": {"code": "QUOTA_LIMITED"}}, "OUT_OF_CREDIT", "allowance"),
        ("wikipedia", 429, "<html>Too many requests</html>", "BLOCKED", "Wait"),
        ("arxiv", 200, feed(), "NOTHING_FOUND", ""),
        ("arxiv", 200, BAD_QUERY, "FAILED", "query"),
        ("arxiv", 429, "Rate exceeded.", "BLOCKED", "Wait"),
        ("openalex", 429, {"error": "Rate limit exceeded"}, "OUT_OF_CREDIT", "allowance"),
        ("openalex", 503, "", "FAILED", "503"),
    ],
)
async def test_each_way_of_not_finding_is_told_apart(
    web, using, name, status, body, outcome, advice
):
    web.serve(PATHS[name], **reply(status, body))
    async with using(name) as user:
        evidence = await user.gather()
    assert outcomes(evidence) == [(name, outcome)]
    assert advice in evidence.searches[0].problem
    assert KEY not in str(evidence)


async def test_a_spent_back_end_is_passed_over_until_a_live_probe_finds_it_well(web, using, url):
    web.serve(PATHS["tavily"], **reply(432, {}))
    web.finds(url)
    async with using("tavily,searxng") as user:
        for _ in range(2):
            evidence = await user.gather()
            assert outcomes(evidence) == [("tavily", "OUT_OF_CREDIT"), ("searxng", "FOUND")]
        assert len(web.asked(PATHS["tavily"])) == 1
        probe = user.peers.retrieval.ProbeSearch
        resting = await user.call(probe, ProbeSearchRequest())
        assert [bool(each.problem) for each in resting.probes] == [True, False]
        web.serve(PATHS["tavily"], json={"results": [{"url": url}]})
        proved = await user.call(probe, ProbeSearchRequest(live=True))
        assert all(each.detail.startswith("1 results") for each in proved.probes)
        assert outcomes(await user.gather()) == [("tavily", "FOUND")]


async def test_an_unreachable_back_end_is_a_failure_and_not_an_empty_result(using):
    async with using("searxng", SEARXNG_URL=NOWHERE) as user:
        assert outcomes(await user.gather()) == [("searxng", "FAILED")]


async def test_unless_named_those_with_a_key_come_before_the_keyless(using):
    async with using("", TAVILY_API_KEY="", BRAVE_API_KEY="") as user:
        listed = await user.call(user.peers.retrieval.ProbeSearch, ProbeSearchRequest())
    names = [probe.name for probe in listed.probes]
    assert names == ["serper", "searxng", "ddgs", "wikipedia", "arxiv", "openalex"]


@pytest.mark.parametrize(("names", "advice"), [("bing", "Choose from"), ("brave", "BRAVE_API_KEY")])
async def test_a_back_end_that_cannot_be_used_stops_the_start(using, names, advice):
    with pytest.raises(BadSetting, match=advice):
        async with using(names, BRAVE_API_KEY=""):
            pass


PLUG_IN = """
from ibid_services.retrieval.backends.base import Backend, Hit, Results

class Logbook(Backend):
    name = "logbook"

    async def search(self, query):
        return Results([Hit("https://logbook.example/1", "Entry", text=f"{query.text} By lamp.")])
"""


async def test_an_installed_package_can_add_a_back_end(using, tmp_path, monkeypatch):
    (about := tmp_path / "logbook-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: logbook\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[ibid.search_backends]\nlogbook = logbook:Logbook\n")
    (tmp_path / "logbook.py").write_text(PLUG_IN)
    monkeypatch.syspath_prepend(tmp_path)
    async with using("logbook") as user:
        assert text_of(await user.gather()) == f"{QUESTION} By lamp."
