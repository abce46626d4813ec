"""Retrieval as the other services use it."""

import uuid
from contextlib import asynccontextmanager

from ibid.v1.evidence_pb2 import Scope, Search
from ibid.v1.library_pb2 import AddDocumentsRequest, CreateWorkspaceRequest
from ibid.v1.retrieval_pb2 import GatherRequest
from tests.stack import as_user, running

QUESTION = "How do lighthouses warn ships?"


def prose(subject, paragraphs, verb="warn ships"):
    """Paragraphs of some 100 words, each a passage, and no two alike."""
    year = 1000 + sum(subject.encode()) % 500
    return [
        " ".join(
            f"In {year + 10 * n + line} the {subject} at station {n} could {verb} for {line} miles."
            for line in range(8)
        )
        for n in range(paragraphs)
    ]


def outcomes(evidence):
    return [(search.backend, Search.Outcome.Name(search.outcome)) for search in evidence.searches]


def text_of(evidence):
    return "\n".join(passage.text for passage in evidence.passages)


class User:
    def __init__(self, peers):
        self.peers, self.name = peers, uuid.uuid4().hex

    async def call(self, method, request):
        with as_user(self.name):
            return await method(request, timeout=60)

    async def gather(self, question=QUESTION, *, scope=None, **request):
        scope = Scope(**{"run_id": uuid.uuid4().hex, "web": True, "language": "en"} | (scope or {}))
        request = {"queries": [question]} | request
        return await self.call(
            self.peers.retrieval.Gather, GatherRequest(scope=scope, question=question, **request)
        )

    async def attach(self, files):
        library = self.peers.library
        made = await self.call(library.CreateWorkspace, CreateWorkspaceRequest(attachments=True))

        async def chunks():
            for name, paragraphs in files.items():
                data = "\n\n".join(paragraphs).encode()
                yield AddDocumentsRequest(id=made.id, file_name=name, data=data)

        with as_user(self.name):
            assert all([document.passages async for document in library.AddDocuments(chunks())])
        return made.id


@asynccontextmanager
async def retrieval_for(web, home, services=("retrieval", "library"), **variables):
    """Every back end's address is on `web`, and so is the proxy that ddgs would leave by."""
    names = ("TAVILY", "SERPER", "BRAVE", "WIKIPEDIA", "ARXIV", "OPENALEX")
    addresses = {f"{name}_BASE_URL": web.url(f"/{name.lower()}") for name in names}
    addresses |= {"SEARXNG_URL": web.url("/searxng"), "IBID_FETCH_ALLOW": "127.0.0.1"}
    if "ddgs" in variables.get("IBID_SEARCH", "searxng") or variables.get("IBID_SEARCH") == "":
        addresses["IBID_FETCH_PROXY"] = web.url()
    async with running(home, services, **addresses | variables) as host:
        yield User(host.peers)
