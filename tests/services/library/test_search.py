import asyncio

import pytest

from ibid import local_models
from ibid.errors import InvalidInput
from ibid_services.host import run_host
from tests.services.library.user import BEES, BREAD, BRIDGE, SERVICES, User, need_models, rows_of
from tests.stack import settings_for

FILES = {"1.txt": BRIDGE, "2.txt": BREAD, "3.txt": BEES}


def chapters(count, sentence):
    return "\n\n".join(f"Chapter {n}. " + " ".join([sentence] * 9) for n in range(count))


async def test_a_passage_points_into_its_snapshot(ada):
    text = chapters(3, "Nothing of note happened on the 🌉 that day.") + "\n\n" + BRIDGE
    id = await ada.workspace({"log.txt": text, "2.txt": BREAD})
    reply = await ada.SearchWorkspace(id=id, query="When did the harbour bridge open?", limit=1)
    [passage], [source] = reply.passages, reply.sources
    snapshot = await ada.GetSnapshot(snapshot_id=passage.snapshot_id)
    assert passage.start > 0 and snapshot.text[passage.start : passage.end] == passage.text
    assert "1932" in passage.text and passage.file_name == source.file_name == "log.txt"
    assert (source.snapshot_id, source.score) == (passage.snapshot_id, passage.score)


async def test_a_passage_is_found_by_meaning_alone(ada):
    need_models()
    found = await ada.search(await ada.workspace(FILES), "How do insects communicate?")
    assert found[0].text == BEES


async def test_the_best_of_irrelevant_passages_scores_near_zero(ada):
    id = await ada.workspace(FILES)
    assert (await ada.search(id, "When did the Sydney Harbour Bridge open?"))[0].score > 0.7
    found = await ada.search(id, "Which central banks raised overnight interest rates in Asia?")
    assert found and found[0].score < 0.08


@pytest.mark.parametrize(
    ("query", "file"),
    [
        ("Wann wurden die Brücken eröffnet?", "de.txt"),
        ("Когда открыли мосты?", "ru.txt"),
        ("大桥是什么时候开通的？", "zh.txt"),
        ("什么是桥？", "zh.txt"),
        ("When did the bridges open?", "1.txt"),
    ],
)
async def test_each_language_is_searched_by_its_own_rules(ada, query, file):
    translations = {
        "de.txt": "Die Brücke über den Hafen ist seit der Eröffnung für Züge und Autos frei.",
        "ru.txt": "Мост через гавань был открыт в 1932 году.",
        "zh.txt": "悉尼海港大桥于1932年开通。",
    }
    found = await ada.search(await ada.workspace(FILES | translations), query)
    assert found[0].file_name == file


async def test_a_file_is_found_by_its_name(ada):
    id = await ada.workspace(FILES | {"zanzibar_budget.csv": "Item,Cost\nRent,900\nFood,300\n"})
    assert (await ada.search(id, "zanzibar"))[0].file_name == "zanzibar_budget.csv"


async def test_one_long_file_does_not_crowd_out_the_others(ada):
    sentence = "Wer die Brücke über den Hafen nutzt, zahlt eine Maut."
    note = f"{sentence} Am Sonntag ist sie für Fahrräder frei, und auch im Winter ist sie offen."
    id = await ada.workspace({"long.txt": chapters(200, sentence), "note.txt": note})
    found = await ada.search(id, "Was kostet die Maut für die Brücke?", limit=20)
    assert {passage.file_name for passage in found} == {"long.txt", "note.txt"}
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


async def test_scores_owe_nothing_to_other_workspaces(ada, bob):
    id = await ada.workspace(FILES)
    before = await ada.search(id, "bread for the bees")
    await bob.workspace({f"{n}.txt": f"Bread number {n}." for n in range(10)})
    assert await ada.search(id, "bread for the bees") == before


async def test_a_sample_takes_from_each_file_and_spreads_through_it(ada):
    long = chapters(40, "Hier ist an diesem Tag nichts von Bedeutung geschehen.")
    id = await ada.workspace({"a.txt": long, "b.txt": BREAD})
    passages = (await ada.SearchWorkspace(id=id, sample=True, limit=5)).passages
    openings = [passage.text.partition(".")[0] for passage in passages]
    assert openings[:2] == ["Chapter 0", BREAD.partition(".")[0]]
    assert openings[2:] == ["Chapter 10", "Chapter 20", "Chapter 30"]


@pytest.mark.parametrize(
    "query", ["the of and", "'; DROP TABLE x; --", "a & !b | \\ :*", "\0", "?"]
)
async def test_a_query_is_only_ever_text(ada, query):
    found = await ada.search(await ada.workspace({"1.txt": BRIDGE}), query)
    assert all(passage.score < 0.2 for passage in found)


async def test_an_empty_workspace_finds_nothing_and_an_empty_query_is_refused(ada):
    id = await ada.workspace()
    assert await ada.search(id, "bridge") == []
    assert (await ada.SearchWorkspace(id=id, sample=True)).passages == []
    with pytest.raises(InvalidInput, match="empty"):
        await ada.search(id, " ")


async def test_one_command_searches_attachments_unembedded_and_a_server_catches_up(
    ada, installation, database
):
    home, variables = installation
    async with run_host(settings_for(home, **variables), SERVICES, one_shot=True) as command:
        hurried = User(command, ada.name)
        id = await hurried.workspace(FILES, attachments=True)
        assert (await hurried.search(id, "When did the bridge open?"))[0].text == BRIDGE
        if not local_models.missing(["reranker"]):
            assert (await hurried.search(id, "How do insects communicate?"))[0].text == BEES
        assert "vectors" not in await rows_of(database, ada)
    need_models()
    await ada.search(id, "bridge")
    while (await rows_of(database, ada)).get("vectors") != len(FILES):  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    assert (await ada.search(id, "When did the bridge open?"))[0].text == BRIDGE
