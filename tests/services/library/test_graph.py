import pytest

from ibid.v1.evidence_pb2 import Source
from ibid.v1.library_pb2 import Relation
from ibid_services.library.graph import entity_key
from tests.services.library.user import BREAD, BRIDGE

WEB = Source(url="https://example.org/bridge", snapshot_id="page")


def opened(quote, confidence=0.8, subject="Harbour Bridge", year="1932", source=WEB):
    proof = Relation.Proof(source=source, quote=quote, confidence=confidence)
    return Relation(subject=subject, predicate="opened in", object=year, proofs=[proof])


async def relations(user, id, **options):
    return (await user.GetGraph(id=id, **options)).relations


async def test_confidence_grows_with_distinct_proofs_alone(ada):
    id = await ada.workspace()
    await ada.RecordRun(workspace=id, run_id="1", relations=[opened("It opened in 1932.")])
    await ada.RecordRun(workspace=id, run_id="2", relations=[opened("it opened in 1932")])
    [relation] = await relations(ada, id)
    assert relation.confidence == pytest.approx(0.8)
    await ada.RecordRun(workspace=id, run_id="3", relations=[opened("Open since 1932.", 0.9)])
    [relation] = await relations(ada, id)
    assert relation.confidence == pytest.approx(0.98)
    assert (len(relation.proofs), relation.proofs[0].run_id) == (2, "3")


async def test_an_entity_is_spelled_one_way(ada):
    id = await ada.workspace()
    found = [opened("a"), opened("b"), opened("c", subject="the harbour-bridge", year="March")]
    await ada.RecordRun(workspace=id, run_id="1", relations=found)
    assert [each.subject for each in await relations(ada, id)] == ["Harbour Bridge"] * 2
    assert [each.object for each in await relations(ada, id, min_confidence=0.9)] == ["1932"]
    assert [each.object for each in await relations(ada, id, limit=1)] == ["1932"]
    workspace = await ada.GetWorkspace(id=id)
    assert (workspace.entities, workspace.relations) == (3, 2)


@pytest.mark.parametrize(
    "pair", ["the U.S.|US", "GPT-4|gpt 4", "Apple, Inc.|Apple", "Zürich|Zurich", "1,000|1000"]
)
def test_spellings_of_one_name_are_one_entity(pair):
    assert len(set(map(entity_key, pair.split("|")))) == 1


@pytest.mark.parametrize("pair", ["C|C#", "C|C++", "3.11|31.1", "-5|5", "5%|$5", "1-2|12"])
def test_names_that_differ_by_a_sign_are_two_entities(pair):
    assert len(set(map(entity_key, pair.split("|")))) == 2


async def test_a_run_is_counted_once_however_often_it_is_recorded(ada):
    id = await ada.workspace()
    for found in ([], [opened("a")], [opened("a")], []):
        await ada.RecordRun(workspace=id, run_id="1", confidence=0.9, relations=found)
    await ada.RecordRun(workspace=id, run_id="2", confidence=0.5)
    workspace = await ada.GetWorkspace(id=id)
    assert (workspace.runs, workspace.relations) == (2, 1)
    assert workspace.mean_confidence == pytest.approx(0.7)


async def test_a_released_run_takes_its_proofs_with_it(ada):
    id = await ada.workspace()
    await ada.RecordRun(workspace=id, run_id="1", relations=[opened("a"), opened("b", year="1")])
    await ada.RecordRun(workspace=id, run_id="2", relations=[opened("c", 0.6)])
    await ada.Release(run_id="1")
    [relation] = await relations(ada, id)
    assert relation.confidence == pytest.approx(0.6)
    assert (await ada.GetWorkspace(id=id)).runs == 1


@pytest.mark.parametrize("how", ["deleted", "replaced"])
async def test_what_was_drawn_from_a_document_goes_with_it(ada, how):
    await ada.workspace({"copy.txt": BRIDGE})
    id = await ada.workspace()
    [document] = await ada.add(id, {"bridge.txt": BRIDGE})
    [source] = (await ada.SearchWorkspace(id=id, query="bridge")).sources
    found = [opened(BRIDGE, source=source)]
    await ada.RecordRun(workspace=id, run_id="1", relations=found)
    assert len(await relations(ada, id)) == 1
    if how == "deleted":
        await ada.DeleteDocument(id=id, document_id=document.id)
    else:
        await ada.add(id, {"bridge.txt": BREAD})
    await ada.RecordRun(workspace=id, run_id="late", relations=found)
    assert await relations(ada, id) == []
