"""Finding a section's evidence."""

from collections.abc import Sequence

from ibid.conversation import subject
from ibid.evidence import merged
from ibid.ranking import rank
from ibid.rpc.peers import Peers
from ibid.v1.evidence_pb2 import Evidence
from ibid.v1.retrieval_pb2 import GatherRequest
from ibid.v1.section_research_pb2 import GatherSectionRequest

# Sections compete for passages, so each gathers several times what it will be given.
_WORDS_PER_WORD = 5
_FEWEST_WORDS = 900
_REUSED_PASSAGES = 12
_STILL_RELEVANT = 0.2


async def gather(peers: Peers, request: GatherSectionRequest, urls: Sequence[str] = ()) -> Evidence:
    brief, section = request.brief, request.section
    found = await peers.retrieval.Gather(
        GatherRequest(
            scope=brief.scope,
            question=subject(brief),
            focus=section.heading,
            queries=section.queries,
            words=max(_FEWEST_WORDS, _WORDS_PER_WORD * section.words),
            pages=request.pages,
            scholarly=section.scholarly,
            urls=urls,
            hop=request.hop,
        )
    )
    if not request.known.passages:
        return found
    return merged([found, await _reused(request.known, section.heading or subject(brief))])


async def _reused(known: Evidence, focus: str) -> Evidence:
    reused = Evidence()
    for n, score in await rank(focus, [p.text for p in known.passages], _REUSED_PASSAGES):
        if score >= _STILL_RELEVANT:
            reused.passages.append(known.passages[n])
            reused.passages[-1].score = score
    snapshots = {passage.snapshot_id for passage in reused.passages}
    reused.sources.extend(source for source in known.sources if source.snapshot_id in snapshots)
    return reused
