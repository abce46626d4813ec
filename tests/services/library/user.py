"""One user's calls to the library, without the ceremony."""

from uuid import uuid4

import pytest
from google.protobuf.message_factory import GetMessageClass
from sqlalchemy import Table, func, select

from ibid import local_models
from ibid.rpc.contract import describe
from ibid.rpc.uploads import chunks
from ibid.v1.library_pb2 import AddDocumentsRequest
from ibid_services.library import tables
from tests.stack import as_user

SERVICES = ["library", "file_parse"]

BRIDGE = "The Sydney Harbour Bridge opened in 1932. It carries trains, cars and bicycles."
BREAD = "Sourdough bread is leavened by wild yeast. The dough should rest overnight."
BEES = "Honey bees tell each other where flowers are by dancing in the hive."


class User:
    def __init__(self, host, name):
        self.name, self._library = name, host.peers.library

    def __getattr__(self, method):
        """`user.GetGraph(id=...)` makes the request from its keywords."""
        request = GetMessageClass(describe("library").methods_by_name[method].input_type)

        async def call(**fields):
            with as_user(self.name):
                return await getattr(self._library, method)(request(**fields))

        return call

    async def workspace(self, files=(), *, attachments=False):
        made = await self.CreateWorkspace(name=uuid4().hex, attachments=attachments)
        if files:
            await self.add(made.id, files)
        return made.id

    async def add(self, workspace, files):
        """`files` is a dictionary of names and contents, or a list of such pairs."""
        requests = [
            AddDocumentsRequest(id=workspace, file_name=file_name, data=data)
            for name, body in (files.items() if isinstance(files, dict) else files)
            for file_name, data in chunks(name, body.encode() if isinstance(body, str) else body)
        ]
        with as_user(self.name):
            return [document async for document in self._library.AddDocuments(iter(requests))]

    async def search(self, workspace, query, limit=10):
        return (await self.SearchWorkspace(id=workspace, query=query, limit=limit)).passages


async def rows_of(database, user):
    """How many rows the user has in each table that has any."""

    def count(db):
        every = [table for table in vars(tables).values() if isinstance(table, Table)]
        counts = {
            table.name: db.scalar(select(func.count()).where(table.c.owner == user.name))
            for table in every
        }
        return {name.removeprefix("library_"): rows for name, rows in counts.items() if rows}

    return await database.read(count)


def need_models():
    if missing := local_models.missing(["embedder", "reranker"]):
        pytest.skip(f"these local models could not be fetched: {missing}")
