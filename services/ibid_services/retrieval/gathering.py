"""Evidence for one question or section, from the web and the user's own material."""

import asyncio
from collections.abc import Iterable

from ibid.cpu import compute
from ibid.v1.evidence_pb2 import Evidence, Unopened
from ibid.v1.retrieval_pb2 import GatherRequest
from ibid_services.retrieval.browsing import Browsing
from ibid_services.retrieval.documents import Document
from ibid_services.retrieval.material import library_search, rank_files, rank_given, search_files
from ibid_services.retrieval.questions import Question
from ibid_services.retrieval.relevance import Scored, rank_pages
from ibid_services.retrieval.selection import place_of, select
from ibid_services.retrieval.sessions import Session

_WEB_IS_OFF = "The web is turned off for this run. Turn it on, or attach the page as a file."


async def gather(request: GatherRequest, session: Session) -> Evidence:
    scope = request.scope
    addresses = [*scope.filter.urls, *request.urls]
    browsing = Browsing(session, addresses if scope.web else [])
    searching_files = asyncio.ensure_future(search_files(request, session.peers))
    try:
        await _browse(request, browsing)
        files = await searching_files
    finally:
        searching_files.cancel()
    from_files = await compute(rank_files, request, files) if files else []
    given = _distinct(browsing.given_pages())
    own = from_files + await rank_given(request, given, session.proofs)

    pool = _pool(session, browsing)
    web = await rank_pages(request, pool, session.proofs) if pool else []
    # Having nothing is worth waiting to be sure of.
    if not (own or web):
        await browsing.read_on(request.pages)
        if len(larger := _pool(session, browsing)) > len(pool):
            pool, web = larger, await rank_pages(request, larger, session.proofs)

    used = {place for place, focus in session.taken.items() if focus != request.focus}
    chosen = select(own, web, request.words, used)
    if request.focus:
        session.taken |= {place_of(e): request.focus for e in chosen if place_of(e) not in used}
    cited = [entry.document for entry in chosen]
    await session.hold(cited)

    evidence = _evidence(chosen, _distinct([*cited, *files, *given, *browsing.found_pages()]))
    evidence.searches.extend(browsing.searches)
    if scope.workspaces:
        evidence.searches.append(library_search(request, from_files))
    evidence.unopened.extend(browsing.unopened())
    if not scope.web:
        evidence.unopened.extend(Unopened(name=url, reason=_WEB_IS_OFF) for url in addresses)
    evidence.images.extend(browsing.images)
    evidence.passages_ranked = sum(len(read.candidates) for read in (*files, *given, *pool))
    return evidence


async def _browse(request: GatherRequest, browsing: Browsing) -> None:
    scope = request.scope
    pointless = (scope.workspaces or browsing.given) and Question.of(
        request.question, scope.language
    ).is_only_about_the_material
    if scope.web and not pointless:
        queries = list(request.queries)
        await browsing.search(queries, scholarly=request.scholarly, images=not request.focus)
    await browsing.read(request.pages)


def _pool(session: Session, browsing: Browsing) -> list[Document]:
    """A call that searched also ranks what the run's other calls have read."""
    if not browsing.searches:
        return []
    given = {page.source.snapshot_id for page in browsing.given_pages()}
    pages = _distinct([*browsing.found_pages(), *filter(browsing.admits, session.pages())])
    return [page for page in pages if page.source.snapshot_id not in given]


def _distinct(documents: Iterable[Document]) -> list[Document]:
    by_text: dict[str, Document] = {}
    for document in documents:
        by_text.setdefault(document.source.snapshot_id, document)
    return list(by_text.values())


def _evidence(chosen: list[Scored], read: list[Document]) -> Evidence:
    evidence = Evidence(
        passages=[entry.passage for entry in chosen], sources=[document.source for document in read]
    )
    sources = {source.snapshot_id: source for source in evidence.sources}
    for passage, entry in zip(evidence.passages, chosen, strict=True):
        passage.score = entry.score
        source = sources[passage.snapshot_id]
        source.score = max(entry.score, source.score)
    return evidence
