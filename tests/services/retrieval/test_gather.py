import asyncio
from collections import Counter

import pytest
import typst

from ibid.errors import InvalidInput, NotFound
from ibid.text.words import count_words
from ibid.v1.library_pb2 import GetSnapshotRequest
from ibid.v1.retrieval_pb2 import ForgetSearchesRequest, ReadPagesRequest
from tests.services.retrieval.user import QUESTION, User, outcomes, prose, retrieval_for, text_of

LIGHTS = prose("lighthouse", 3)
BREAD = ["Bakers knead dough and let the yeast raise it overnight, as they have through history."]


def lighthouse(web, name, paragraphs=2, **more):
    return web.publish(f"/{name}", name, *prose(f"{name} lighthouse", paragraphs), **more)


def words_by_source(evidence):
    titles = {s.snapshot_id: s.file_name or s.title for s in evidence.sources}
    words = Counter()
    for passage in evidence.passages:
        words[titles[passage.snapshot_id]] += count_words(passage.text)
    return words


async def test_each_passage_stands_in_a_snapshot_that_the_library_holds(web, user):
    dated = '<meta property="article:published_time" content="2021-03-04T10:00:00Z">'
    url = web.publish("/lights", "Lighthouses", *LIGHTS, head=dated)
    web.finds(url)
    evidence = await user.gather()
    [source] = evidence.sources
    assert (source.title, source.url, source.published) == ("Lighthouses", url, "2021-03-04")
    asked = GetSnapshotRequest(snapshot_id=source.snapshot_id)
    snapshot = await user.call(user.peers.library.GetSnapshot, asked)
    assert snapshot.text == "\n\n".join(LIGHTS)
    assert sorted(snapshot.text[p.start : p.end] for p in evidence.passages) == LIGHTS
    scores = [passage.score for passage in evidence.passages]
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] <= source.score == scores[0] <= 1


async def test_the_calls_of_a_run_share_searches_and_pages_even_without_the_cache(web, user):
    web.finds(lighthouse(web, "north"))
    scope = {"run_id": "shared", "no_cache": True}
    found = await asyncio.gather(
        *(user.gather(scope=scope, focus=f) for f in ("", "ships", "miles"))
    )
    assert all(evidence.passages for evidence in found)
    assert len(web.asked("/searxng/search")) == len(web.asked("/north")) == 1


async def test_a_slow_page_is_not_waited_for_and_serves_a_later_call(web, user):
    gate = asyncio.Event()
    web.finds(lighthouse(web, "slow", wait=gate), lighthouse(web, "east"), lighthouse(web, "west"))
    scope = {"run_id": "slow"}
    assert set(words_by_source(await user.gather(scope=scope, pages=3))) == {"east", "west"}
    gate.set()
    later = await user.gather(scope=scope, queries=[], urls=[web.url("/slow")])
    assert set(words_by_source(later)) == {"slow"}
    assert len(web.asked("/slow")) == 1


async def test_reading_stops_at_enough_and_replaces_pages_that_refuse(web, user):
    refused = [web.serve(f"/closed-{n}", status=403) for n in range(3)]
    web.finds(*refused, *(lighthouse(web, f"open{n}") for n in range(12)))
    evidence = await user.gather(pages=2)
    assert evidence.passages
    assert len([visit for visit in web.visits if visit.path.startswith("/open")]) == 3
    assert [(page.name, page.reason) for page in evidence.unopened] == [
        (url, "The site answered 403 Forbidden.") for url in refused
    ]


async def test_a_search_whose_pages_are_all_private_says_so(web, tmp_path):
    web.finds(lighthouse(web, "north"))
    async with retrieval_for(web, tmp_path, IBID_FETCH_ALLOW="") as user:
        evidence = await user.gather()
    assert outcomes(evidence) == [("searxng", "FOUND")]
    assert "IBID_FETCH_ALLOW" in evidence.unopened[0].reason
    assert [visit.path for visit in web.visits] == ["/searxng/search"]


async def test_copies_of_a_page_are_read_and_returned_once(web, user):
    url = web.publish("/lights", "Lights", *LIGHTS)
    mirror = web.publish("/mirror", "Mirror", *LIGHTS)
    quoting = web.publish("/quoting", "Quoting", LIGHTS[0].replace("could", "could still", 1))
    web.finds(url, f"{url}/?utm_source=feed#top", mirror, quoting)
    evidence = await user.gather()
    assert len(web.asked("/lights")) == 1 and not web.asked("/lights/")
    assert len(evidence.sources) == 2
    assert len(evidence.passages) == len(LIGHTS)


async def test_one_long_page_does_not_crowd_out_the_others(web, user):
    web.finds(lighthouse(web, "long", 60), lighthouse(web, "east"), lighthouse(web, "west"))
    words = words_by_source(await user.gather(words=900, focus="long lighthouse"))
    assert set(words) == {"long", "east", "west"}
    assert 750 < words.total() <= 900


async def test_sections_with_like_headings_get_different_passages(web, user):
    web.finds(lighthouse(web, "long", 30))
    first, second = [
        await user.gather(scope={"run_id": "sections"}, focus=focus, words=900)
        for focus in ("Warning ships", "Ships warned")
    ]
    assert {p.start for p in first.passages}.isdisjoint(p.start for p in second.passages)


@pytest.mark.parametrize(
    "question",
    [
        "Zorblaxian quenthrax flimwidget vrellnost history",
        "What is the history of Vrellnost yeast?",
    ],
)
async def test_pages_that_only_a_planned_query_found_are_not_evidence(web, user, question):
    web.finds(web.publish("/bread", "The history of bread", *BREAD))
    evidence = await user.gather(question, focus="History", queries=["history"])
    assert not evidence.passages
    assert len(evidence.sources) == 1


async def test_a_questions_words_scattered_over_other_subjects_are_not_evidence(web, user):
    asides = [
        "The state paid for it.",
        "Its base is solid.",
        "A current runs by.",
        "Guns in a battery.",
    ]
    paragraphs = [f"{text} {aside}" for text, aside in zip(prose("keep", 4), asides, strict=True)]
    web.finds(web.publish("/forts", "Forts", *paragraphs, *prose("fort", 8)))
    assert not (await user.gather("What is the current state of solid-state batteries?")).passages


async def test_each_part_of_a_question_may_have_its_own_page(web, user):
    web.finds(
        web.publish("/lions", "Lions", *prose("lion", 2, "hunt")),
        web.publish("/tigers", "Tigers", *prose("tiger", 2, "swim")),
        web.publish("/bread", "Bread", *prose("baker", 9, "deliver"), "Bakers hunt for flour."),
    )
    evidence = await user.gather("How do lions and tigers hunt and swim?")
    assert set(words_by_source(evidence)) == {"Lions", "Tigers"}


@pytest.mark.parametrize(
    ("question", "language", "more"),
    [
        ("What is a Lighthuose for?", "en", {}),
        ("Wie warnen Leuchttürme die Seeleute?", "de", {"queries": ["how the lighthouse warns"]}),
        ("Who designed Eddystone?", "en", {"focus": "lighthouse stations", "hop": True}),
    ],
)
async def test_a_slip_a_translation_or_a_later_hop_still_finds_evidence(
    web, user, question, language, more
):
    web.finds(web.publish("/lights", "Lights", *LIGHTS))
    assert (await user.gather(question, scope={"language": language}, **more)).passages


async def test_a_chinese_question_finds_the_chinese_page_that_bears_on_it(web, user):
    web.finds(
        web.publish("/bread", "面包", "面包师把面团放置一夜，让酵母发酵。"),
        web.publish("/lights", "灯塔", "灯塔用强光和雾号警告船只，使其远离礁石。"),
    )
    evidence = await user.gather("灯塔如何警告船只？", scope={"language": "zh"})
    assert set(words_by_source(evidence)) == {"灯塔"}


async def test_dates_narrow_the_web_and_undated_pages_stay(web, user):
    def dated(year):
        head = f'<meta property="article:published_time" content="{year}-06-01">'
        return lighthouse(web, f"of{year}", head=head)

    web.finds(dated(2010), dated(2020), dated(2024), lighthouse(web, "undated"))
    period = {"published_after": "2015-01-01", "published_before": "2022-12-31"}
    evidence = await user.gather(scope={"filter": period})
    assert set(words_by_source(evidence)) == {"of2020", "undated"}


@pytest.mark.parametrize(
    "sites", [{"exclude_sites": ["https://127.0.0.1/"]}, {"include_sites": ["example.org"]}]
)
async def test_a_site_that_is_ruled_out_is_not_even_opened(web, user, sites):
    web.finds(lighthouse(web, "north"))
    assert not (await user.gather(scope={"filter": sites})).sources
    [search] = web.visits
    assert "site:" in search.query["q"]


@pytest.mark.parametrize(
    "limits",
    [
        {"published_after": "last week"},
        {"published_after": "2024-01-01", "published_before": "2020-01-01"},
        {"include_sites": ["not a site"]},
    ],
)
async def test_a_filter_that_makes_no_sense_is_refused(user, limits):
    with pytest.raises(InvalidInput):
        await user.gather(scope={"filter": limits})


async def test_a_pdf_on_the_web_keeps_its_pages(web, user):
    pdf = typst.compile(f"{BREAD[0]}\n#pagebreak()\n{LIGHTS[0]}".encode())
    web.finds(web.serve("/paper", body=pdf, content_type="application/octet-stream"))
    evidence = await user.gather()
    assert not evidence.unopened
    [passage] = evidence.passages
    assert (passage.page, passage.text) == (2, LIGHTS[0])


async def test_a_given_address_is_summarised_without_searching(web, user):
    url = web.publish("/lights", "Lights", *prose("lighthouse", 16))
    scope = {"filter": {"urls": [url, "file:///notes.txt"]}}
    evidence = await user.gather(f"Summarise {url}", scope=scope, words=450)
    assert sorted(p.text.split()[6] for p in evidence.passages) == ["0", "12", "4", "8"]
    assert not evidence.searches
    assert [page.name for page in evidence.unopened] == ["file:///notes.txt"]


async def test_with_the_web_off_nothing_is_requested(web, user):
    url = lighthouse(web, "north")
    web.finds(url)
    workspace = await user.attach({"lights.txt": LIGHTS})
    evidence = await user.gather(scope={"web": False, "workspaces": [workspace]}, urls=[url])
    assert set(words_by_source(evidence)) == {"lights.txt"}
    assert outcomes(evidence) == [("library", "FOUND")]
    assert [page.name for page in evidence.unopened] == [url]
    assert not web.visits


@pytest.mark.parametrize(
    ("question", "language", "answered"),
    [
        ("Summarise this", "en", True),
        ("What are the main risks?", "en", True),
        ("Should I be nervous about signing the attached?", "en", True),
        ("Fasse dieses Dokument zusammen", "de", True),
        ("总结一下这份文件", "zh", True),
        ("How do volcanoes erupt?", "en", False),
        ("What is authoritarianism?", "en", False),
        ("What are the main risks of skiing?", "en", False),
        ("Which station is the largest in Tokyo?", "en", False),
    ],
)
async def test_files_answer_a_general_request_but_not_an_unrelated_question(
    user, question, language, answered
):
    workspace = await user.attach({"lights.txt": LIGHTS, "bread.txt": BREAD})
    scope = {"web": False, "workspaces": [workspace], "language": language}
    sources = set(words_by_source(await user.gather(question, scope=scope)))
    assert sources == ({"lights.txt", "bread.txt"} if answered else set())


async def test_a_summary_draws_on_the_whole_of_a_long_file(user):
    scope = {"web": False, "workspaces": [await user.attach({"long.txt": prose("lighthouse", 64)})]}
    evidence = await user.gather("Summarise this", scope=scope, words=450)
    stations = [int(passage.text.split()[6]) for passage in evidence.passages]
    assert stations[0] == 0 and max(stations) > 40


async def test_relevant_files_get_up_to_seventy_percent_and_each_has_a_part(web, user):
    web.finds(lighthouse(web, "web", 20))
    files = {"long.txt": prose("old lighthouse", 40), "short.txt": prose("new lighthouse", 1)}
    scope = {"workspaces": [await user.attach(files)]}
    words = words_by_source(await user.gather(scope=scope, words=2000))
    assert words["short.txt"]
    assert 1250 < words["long.txt"] + words["short.txt"] <= 1400
    assert words["web"] > 500


async def test_unrelated_files_leave_the_whole_budget_to_the_web(web, user):
    web.finds(lighthouse(web, "web", 20))
    scope = {"workspaces": [await user.attach({"bread.txt": BREAD})]}
    words = words_by_source(await user.gather(scope=scope, words=1000))
    assert set(words) == {"web"} and words["web"] > 850


async def test_another_users_workspace_is_not_found(user):
    workspace = await user.attach({"lights.txt": LIGHTS})
    with pytest.raises(NotFound):
        await User(user.peers).gather(scope={"web": False, "workspaces": [workspace]})


async def test_a_later_run_uses_the_cache_of_its_own_user_until_it_is_forgotten(web, user):
    def requests():
        return len(web.asked("/searxng/search")), len(web.asked("/north"))

    web.finds(lighthouse(web, "north"))
    first, again = await user.gather(), await user.gather()
    assert requests() == (1, 1)
    assert again.searches[0].cached and text_of(again) == text_of(first)
    assert again.sources[0].retrieved == first.sources[0].retrieved
    await User(user.peers).gather()
    assert requests() == (2, 2)
    await user.gather(scope={"no_cache": True})
    assert requests() == (3, 3)
    await user.call(user.peers.retrieval.ForgetSearches, ForgetSearchesRequest())
    await user.gather()
    assert requests() == (4, 4)


async def test_an_ephemeral_run_leaves_nothing_in_the_cache(web, user):
    web.finds(lighthouse(web, "north"))
    await user.gather(scope={"ephemeral": True})
    await user.gather()
    assert len(web.asked("/searxng/search")) == len(web.asked("/north")) == 2


async def test_pages_are_read_whole_under_the_address_given_and_not_stored(web, user):
    moved = web.redirect("/moved", web.publish("/bread", "Bread", *BREAD))
    web.finds(web.publish("/lights", "Lights", *LIGHTS))
    request = ReadPagesRequest(urls=[moved, web.url("/gone")], queries=[QUESTION])
    read = await user.call(user.peers.retrieval.ReadPages, request)
    assert [(page.source.url, page.text) for page in read.pages] == [
        (moved, BREAD[0]),
        (web.url("/lights"), "\n\n".join(LIGHTS)),
    ]
    assert [page.name for page in read.unopened] == [web.url("/gone")]
    assert outcomes(read) == [("searxng", "FOUND")]
    with pytest.raises(NotFound):
        asked = GetSnapshotRequest(snapshot_id=read.pages[0].source.snapshot_id)
        await user.call(user.peers.library.GetSnapshot, asked)
