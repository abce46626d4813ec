import asyncio

import pytest

from ibid.errors import AlreadyExists, InvalidInput, NotFound
from ibid.v1.library_pb2 import Document
from tests.services.library.user import BEES, BREAD, BRIDGE, User, rows_of

DAMAGED = b"%PDF-1.7\n" + bytes(range(256))


async def test_a_name_is_unique_to_its_owner(ada, bob):
    await ada.CreateWorkspace(name="Notes")
    await bob.CreateWorkspace(name="Notes")
    with pytest.raises(AlreadyExists, match="Choose another name"):
        await ada.CreateWorkspace(name=" Notes ")


@pytest.mark.parametrize("name", ["", "  ", "x" * 201, "nul\0", "\x1b[2J"])
async def test_a_bad_name_is_refused(ada, name):
    with pytest.raises(InvalidInput, match="name"):
        await ada.CreateWorkspace(name=name)


async def test_workspaces_are_paged_by_name_without_attachments(ada):
    for name in ("c", "a", "b"):
        await ada.CreateWorkspace(name=name)
    await ada.workspace(attachments=True)
    first = await ada.ListWorkspaces(page_size=2)
    second = await ada.ListWorkspaces(page_size=2, page_token=first.next_page_token)
    assert [each.name for each in [*first.workspaces, *second.workspaces]] == ["a", "b", "c"]
    assert not second.next_page_token
    assert [each.name for each in (await ada.ListWorkspaces(name="b")).workspaces] == ["b"]
    with pytest.raises(InvalidInput, match="page token"):
        await ada.ListWorkspaces(page_token="nonsense!!x")


async def test_another_users_workspace_is_not_found(ada, bob):
    id = await ada.workspace()
    [document] = await ada.add(id, {"bridge.txt": BRIDGE})
    for attempt in (
        bob.GetWorkspace(id=id),
        bob.ListDocuments(id=id),
        bob.add(id, {"bread.txt": BREAD}),
        bob.search(id, "bridge"),
        bob.SearchWorkspace(id=id, sample=True),
        bob.GetGraph(id=id),
        bob.RecordRun(workspace=id, run_id="run"),
        bob.Hold(run_id="run", attachments=id),
        bob.DeleteDocument(id=id, document_id=document.id),
        bob.DeleteDocument(id=await bob.workspace(), document_id=document.id),
        bob.DeleteWorkspace(id=id),
        ada.GetWorkspace(id="nul\0"),
    ):
        with pytest.raises(NotFound):
            await attempt
    assert (await ada.GetWorkspace(id=id)).documents == 1


async def test_every_file_gets_a_status_in_the_order_sent(ada):
    id = await ada.workspace()
    files = {"a/bridge.txt": BRIDGE, "damaged.pdf": DAMAGED, "empty.txt": "", "bad\nname": BEES}
    added = await ada.add(id, files | {"huge.txt": "word " * 600_000, "bread.md": BREAD})
    assert [each.file_name for each in added] == [*files, "huge.txt", "bread.md"]
    assert [each.status for each in added] == [
        Document.READ,
        *[Document.UNREADABLE] * 4,
        Document.READ,
    ]
    assert all(each.problem for each in added[1:-1])
    assert "IBID_FILE_MAX_MEGABYTES" in added[4].problem
    workspace = await ada.GetWorkspace(id=id)
    assert (workspace.documents, workspace.passages) == (2, 2)
    assert [each.name for each in workspace.unread] == ["damaged.pdf", "empty.txt", "huge.txt"]


async def test_an_unchanged_file_is_not_indexed_again(ada):
    id = await ada.workspace()
    [first] = await ada.add(id, {"bridge.txt": BRIDGE})
    [again] = await ada.add(id, {"bridge.txt": BRIDGE})
    assert (again.status, again.id, again.added) == (Document.UNCHANGED, first.id, first.added)


async def test_a_file_replaces_the_one_of_its_name(ada, database):
    id = await ada.workspace({"notes.txt": BRIDGE})
    [old] = await ada.search(id, "bridge")
    await ada.add(id, {"notes.txt": BREAD})
    assert [passage.text for passage in await ada.search(id, "bridge or bread")] == [BREAD]
    with pytest.raises(NotFound):
        await ada.GetSnapshot(snapshot_id=old.snapshot_id)
    assert set((await rows_of(database, ada)).values()) == {1}


async def test_of_two_files_with_one_name_the_later_wins(ada):
    id = await ada.workspace({"notes.txt": BRIDGE})
    await ada.add(id, [("notes.txt", BREAD), ("notes.txt", BRIDGE)])
    assert [passage.text for passage in await ada.search(id, "bridge or bread")] == [BRIDGE]


async def test_an_unreadable_file_leaves_the_earlier_one(ada):
    id = await ada.workspace({"notes.txt": BRIDGE})
    [document] = await ada.add(id, {"notes.txt": DAMAGED})
    assert document.status == Document.UNREADABLE and "was kept" in document.problem
    assert (await ada.search(id, "bridge"))[0].text == BRIDGE


async def test_the_version_depends_on_the_files_alone(ada):
    one = await ada.workspace({"a.txt": BRIDGE, "b.txt": BREAD})
    other = await ada.workspace({"b.txt": BREAD, "a.txt": BEES})

    async def same():
        return len({(await ada.GetWorkspace(id=id)).version for id in (one, other)}) == 1

    assert not await same()
    _, extra = await ada.add(other, {"a.txt": BRIDGE, "c.txt": BEES})
    assert not await same()
    await ada.DeleteDocument(id=other, document_id=extra.id)
    assert await same()


async def test_a_deleted_workspace_leaves_no_row(ada, database):
    id = await ada.workspace({"bridge.txt": BRIDGE, "damaged.pdf": DAMAGED})
    await ada.RecordRun(workspace=id, run_id="run")
    assert await rows_of(database, ada)
    await ada.DeleteWorkspace(id=id)
    assert await rows_of(database, ada) == {}


async def test_replicas_see_each_others_changes(ada, replica):
    elsewhere = User(replica, ada.name)
    id = await ada.workspace({"bridge.txt": BRIDGE})
    assert [each.text for each in await elsewhere.search(id, "bridge or bread")] == [BRIDGE]
    await ada.add(id, {"bread.txt": BREAD})
    assert len(await elsewhere.search(id, "bridge or bread")) == 2
    _, bridge = (await elsewhere.ListDocuments(id=id)).documents
    await ada.DeleteDocument(id=id, document_id=bridge.id)
    assert [each.text for each in await elsewhere.search(id, "bridge or bread")] == [BREAD]


async def test_replicas_that_add_the_same_files_at_once_store_them_once(ada, replica, database):
    files = {f"{n}.txt": f"Locker {n} holds the key to room {n + 100}." for n in range(12)}
    id, alone = await ada.workspace(), await ada.workspace(files)
    await asyncio.gather(ada.add(id, files), User(replica, ada.name).add(id, files))
    raced, calm = await ada.GetWorkspace(id=id), await ada.GetWorkspace(id=alone)
    assert (raced.documents, raced.passages, raced.version) == (12, 12, calm.version)
    assert (await rows_of(database, ada))["passages"] == 24
