import asyncio
import time

import pytest

from ibid.errors import NotFound
from ibid.text.snapshots import snapshot_id
from ibid.v1.evidence_pb2 import Source
from ibid.v1.library_pb2 import Snapshot
from ibid_services.library import holds
from tests.services.library.user import BREAD, BRIDGE, User, rows_of

PAGE = Snapshot(text=BRIDGE, source=Source(title="A bridge", snapshot_id=snapshot_id(BRIDGE)))
PAGE_ID = PAGE.source.snapshot_id


async def test_a_snapshot_lasts_until_its_last_run_is_released(ada, database):
    await ada.Hold(run_id="first", snapshots=[PAGE])
    await ada.Hold(run_id="first", snapshots=[PAGE])
    await ada.Hold(run_id="second", snapshot_ids=[PAGE_ID])
    await ada.Release(run_id="first")
    assert await ada.GetSnapshot(snapshot_id=PAGE_ID) == PAGE
    await ada.Release(run_id="second")
    assert await rows_of(database, ada) == {}


async def test_snapshots_are_their_owners_alone(ada, bob):
    await ada.Hold(run_id="run", snapshots=[PAGE])
    with pytest.raises(NotFound):
        await bob.GetSnapshot(snapshot_id=PAGE_ID)
    with pytest.raises(NotFound):
        await bob.Hold(run_id="run", snapshot_ids=[PAGE_ID])
    await bob.Release(run_id="run")
    await bob.EraseLibrary()
    assert await ada.GetSnapshot(snapshot_id=PAGE_ID) == PAGE


async def test_a_run_keeps_what_it_cites_when_the_workspace_goes(ada):
    id = await ada.workspace({"bridge.txt": BRIDGE})
    [passage] = await ada.search(id, "bridge")
    await ada.Hold(run_id="run", snapshot_ids=[passage.snapshot_id])
    await ada.DeleteWorkspace(id=id)
    snapshot = await ada.GetSnapshot(snapshot_id=passage.snapshot_id)
    assert (snapshot.text, snapshot.source.file_name) == (BRIDGE, "bridge.txt")


async def test_a_document_keeps_its_text_when_a_run_goes(ada):
    await ada.workspace({"bridge.txt": BRIDGE})
    await ada.Hold(run_id="run", snapshot_ids=[PAGE_ID])
    await ada.Release(run_id="run")
    assert (await ada.GetSnapshot(snapshot_id=PAGE_ID)).text == BRIDGE


async def test_attachments_go_with_the_last_run_that_holds_them(ada, database):
    id = await ada.workspace({"bread.txt": BREAD}, attachments=True)
    for run in ("question", "follow-up"):
        await ada.Hold(run_id=run, attachments=id)
    await ada.Release(run_id="question")
    assert (await ada.GetWorkspace(id=id)).attachments
    await ada.Release(run_id="follow-up")
    assert await rows_of(database, ada) == {}


async def test_a_named_workspace_outlives_a_run_that_held_it(ada):
    id = await ada.workspace({"bread.txt": BREAD})
    await ada.Hold(run_id="run", attachments=id)
    await ada.Release(run_id="run")
    assert (await ada.GetWorkspace(id=id)).documents == 1


async def test_attachments_that_no_run_claims_go_after_a_day(ada, database):
    named = await ada.workspace()
    held, unclaimed = [await ada.workspace(attachments=True) for _ in range(2)]
    await ada.Hold(run_id="run", attachments=held)
    assert await database.write(holds.erase_unclaimed, time.time() + 23 * 3600) == []
    erased = await database.write(holds.erase_unclaimed, time.time() + 25 * 3600)
    assert {named, held, unclaimed} & set(erased) == {unclaimed}


async def test_erasing_a_library_leaves_no_row(ada, database):
    id = await ada.workspace({"bread.txt": BREAD})
    await ada.RecordRun(workspace=id, run_id="run")
    await ada.Hold(run_id="run", snapshots=[PAGE], attachments=id)
    await ada.EraseLibrary()
    assert await rows_of(database, ada) == {}


async def test_a_release_never_takes_what_another_run_is_just_taking_hold_of(ada, replica):
    elsewhere = User(replica, ada.name)
    for n in range(30):
        await asyncio.gather(
            ada.Hold(run_id=str(n + 1), snapshots=[PAGE]), elsewhere.Release(run_id=str(n))
        )
        assert await ada.GetSnapshot(snapshot_id=PAGE_ID) == PAGE
