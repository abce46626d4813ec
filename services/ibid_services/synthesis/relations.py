"""Drawing a knowledge graph's edges from a report's supported claims."""

from pathlib import Path

from pydantic import BaseModel, Field

from ibid.errors import NoAnswer
from ibid.rpc.peers import Peers
from ibid.text.words import folded
from ibid.v1.library_pb2 import Relation
from ibid.v1.plan_pb2 import Brief
from ibid.v1.report_pb2 import Claim, Report
from ibid.writing.generation import ask, request_for
from ibid.writing.prompts import quoted

_PROMPT = Path(__file__).with_name("relations.md.j2")
_MOST_CLAIMS = 80


class Triple(BaseModel):
    subject: str
    relation: str
    object: str
    source: int


class Triples(BaseModel):
    triples: list[Triple] = Field(max_length=25)


async def extract_relations(peers: Peers, brief: Brief, report: Report) -> list[Relation]:
    claims = [claim for claim in report.claims if claim.verdict == Claim.SUPPORTED][:_MOST_CLAIMS]
    if not claims:
        return []
    try:
        prompt = request_for(brief, _PROMPT, role="summary", purpose="graph", tokens=900)
        prompt.material.extend(f"[{n}] {quoted(c.text)}" for n, c in enumerate(claims, 1))
        prompt.private |= any(source.file_name for source in report.sources)
        triples = (await ask(peers, prompt, Triples)).triples
    except NoAnswer:
        return []
    return [
        _relation(triple, claims[triple.source - 1], brief, report)
        for triple in triples
        if 1 <= triple.source <= len(claims) and _stated(triple, claims[triple.source - 1])
    ]


def _stated(triple: Triple, claim: Claim) -> bool:
    """Both entities must stand in the very sentence that was checked."""
    entities = {folded(triple.subject), folded(triple.object)} - {""}
    named = all(entity in folded(claim.text) for entity in entities)
    return len(entities) == 2 and named and bool(triple.relation.strip())


def _relation(triple: Triple, claim: Claim, brief: Brief, report: Report) -> Relation:
    citation = claim.citations[0]
    proof = Relation.Proof(
        run_id=brief.scope.run_id,
        source=next(source for source in report.sources if source.number == citation.source),
        quote=citation.quote,
        page=citation.page,
        confidence=claim.score,
    )
    return Relation(
        subject=triple.subject, predicate=triple.relation[:80], object=triple.object, proofs=[proof]
    )
