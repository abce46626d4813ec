"""The user's own material: their workspaces, and the addresses that they gave."""

import asyncio
from itertools import chain, islice, zip_longest
from typing import Any

from ibid.cpu import compute
from ibid.rpc.peers import Peers
from ibid.text.passages import MOST_WORDS
from ibid.v1.evidence_pb2 import Passage, Search
from ibid.v1.library_pb2 import SearchWorkspaceRequest, SearchWorkspaceResponse
from ibid.v1.retrieval_pb2 import GatherRequest
from ibid_services.retrieval.documents import Document, candidates
from ibid_services.retrieval.questions import Question
from ibid_services.retrieval.relevance import (
    CONVINCING,
    PLAUSIBLE,
    Proofs,
    Scored,
    best_wording,
    rank_pages,
    search_text,
    translations,
)
from ibid_services.retrieval.selection import place_of

_FEWEST_ASKED, _MOST_ASKED = 20, 100
# What a passage scores that stands for its document, and matched nothing.
_REPRESENTATIVE = 0.15


async def search_files(request: GatherRequest, peers: Peers) -> list[Document]:
    if not request.scope.workspaces:
        return []
    # Several times what is needed, so that there is something left of the shorter files.
    limit = min(max(_FEWEST_ASKED, 6 * request.words // MOST_WORDS), _MOST_ASKED)
    asks: list[dict[str, Any]] = [{"query": search_text(request), "limit": limit}]
    if translated := await compute(translations, request):
        asks.append({"query": " ".join(translated), "limit": limit})
    if _is_general(request):
        asks.append({"sample": True, "limit": 2 * limit})
    replies = await asyncio.gather(
        *(
            peers.library.SearchWorkspace(SearchWorkspaceRequest(id=workspace, **ask))
            for workspace in dict.fromkeys(request.scope.workspaces)
            for ask in asks
        )
    )
    return await compute(_documents, replies, request.scope.language)


def library_search(request: GatherRequest, ranked: list[Scored]) -> Search:
    outcome = Search.FOUND if ranked else Search.NOTHING_FOUND
    query = request.focus or request.question
    return Search(query=query, backend="library", outcome=outcome, results=len(ranked))


def rank_files(request: GatherRequest, files: list[Document]) -> list[Scored]:
    """Those of the library's passages that bear on the question, best first."""
    offered = [Scored(c.passage.score, c, file) for file in files for c in file.candidates]
    offered.sort(key=lambda entry: -entry.score)
    _, coverage = best_wording(request, files)
    known = set(coverage.known)
    ranked = [e for e in offered if e.score >= PLAUSIBLE or not known.isdisjoint(e.candidate.terms)]
    if _is_general(request):
        return _overview(ranked, files)
    best = offered[0].score if offered else 0
    return (
        ranked if coverage.whole or best >= (PLAUSIBLE if coverage.enough else CONVINCING) else []
    )


async def rank_given(request: GatherRequest, pages: list[Document], proofs: Proofs) -> list[Scored]:
    if not pages:
        return []
    ranked = await rank_pages(request, pages, proofs, given=True)
    return await compute(_overview, ranked, pages) if _is_general(request) else ranked


def _overview(ranked: list[Scored], documents: list[Document]) -> list[Scored]:
    """What matched well, and then passages from all over each document."""
    matched = [entry for entry in ranked if entry.score > _REPRESENTATIVE]
    taken = set(map(place_of, matched))
    in_turn = chain.from_iterable(zip_longest(*map(_spread, documents)))
    rest = (entry for entry in in_turn if entry and place_of(entry) not in taken)
    return [*matched, *islice(rest, 2 * _MOST_ASKED)]


def _is_general(request: GatherRequest) -> bool:
    return Question.of(request.question, request.scope.language).is_about_any_material


def _spread(page: Document) -> list[Scored]:
    """The opening, the middle, the quarters and so on, so that any first few stand for it all."""
    in_order = sorted(page.candidates, key=lambda candidate: candidate.passage.start)
    places = sorted(range(len(in_order)), key=lambda place: f"{place:024b}"[::-1])
    return [Scored(_REPRESENTATIVE, in_order[place], page) for place in places]


def _documents(replies: list[SearchWorkspaceResponse], language: str) -> list[Document]:
    sources = {source.snapshot_id: source for reply in replies for source in reply.sources}
    passages: dict[str, dict[int, Passage]] = {name: {} for name in sources}
    for passage in chain.from_iterable(reply.passages for reply in replies):
        passages[passage.snapshot_id].setdefault(passage.start, passage)
    return [
        Document(source, candidates(passages[name].values(), language))
        for name, source in sources.items()
    ]
