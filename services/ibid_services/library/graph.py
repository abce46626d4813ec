"""A workspace's knowledge graph.

Only proofs are stored. Relations and their confidence are worked out from them when the graph is
read, so whatever rested on a deleted document or run goes with it.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from sqlalchemy import Connection, or_, select

from ibid.errors import InvalidInput
from ibid.rpc.paging import page_size
from ibid.storage.database import upsert
from ibid.text.words import folded
from ibid.v1.evidence_pb2 import Source
from ibid.v1.library_pb2 import GetGraphRequest, Graph, RecordRunRequest, Relation
from ibid_services.library import tables, workspaces
from ibid_services.library.tables import documents, fingerprint, lock_library, proofs, runs
from ibid_services.library.workspaces import Shelf

_PROOFS_SHOWN = 10
_SUREST_PROOF = 0.99

_ARTICLE = re.compile(r"^the\s+")
_LEGAL_FORM = re.compile(r",?\s+(?:inc|corp|corporation|ltd|llc|plc|gmbh)\.?$")
# Accents, spaces and punctuation, but for what tells 3.11 from 31.1, -5 from 5 and C# from C.
_NOISE = re.compile(r"(?!(?<=\d)[.:/–-]\d|^-\d)[\u0300-\u036f\s.,:;!?'’\"“”()/_–—-]")


def entity_key(name: str) -> str:
    """Equal for spellings of one name, such as "the U.S." and "US", or "GPT-4" and "GPT 4"."""
    plain = unicodedata.normalize("NFKD", name).casefold().strip()
    return fingerprint(_NOISE.sub("", _LEGAL_FORM.sub("", _ARTICLE.sub("", plain))))


def record(db: Connection, owner: str, request: RecordRunRequest) -> None:
    """A run may be recorded more than once: first its confidence, say, and later its relations."""
    if not request.run_id:
        raise InvalidInput("No run is named.", "Set `run_id`.")
    lock_library(db, owner, shared=True)
    shelf = workspaces.find(db, owner, request.workspace)
    run = {"owner": owner, "workspace": shelf.id, "run": request.run_id}
    confidence = {"confidence": request.confidence}
    counting = upsert(db, runs).values(run | confidence)
    db.execute(counting.on_conflict_do_update(index_elements=["workspace", "run"], set_=confidence))
    if rows := [run | row for row in _proof_rows(db, shelf, request)]:
        db.execute(upsert(db, proofs).on_conflict_do_nothing(), rows)


def read(db: Connection, owner: str, request: GetGraphRequest) -> Graph:
    limit = page_size(request.limit, default=2000, most=10_000)
    shelf = workspaces.find(db, owner, request.id)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    statements: dict[tuple[str, str, str], list[Relation]] = defaultdict(list)
    for row in db.execute(select(proofs).filter_by(workspace=shelf.id)):
        stated = Relation.FromString(row.relation)
        statements[row.subject_key, row.relation_key, row.object_key].append(stated)
        spellings[row.subject_key][stated.subject] += 1
        spellings[row.relation_key][stated.predicate] += 1
        spellings[row.object_key][stated.object] += 1
    usual = {key: _usual(counts) for key, counts in spellings.items()}
    merged = [_merge(usual[s], usual[p], usual[o], each) for (s, p, o), each in statements.items()]
    merged.sort(key=lambda each: (-each.confidence, each.subject, each.predicate, each.object))
    return Graph(relations=[r for r in merged if r.confidence >= request.min_confidence][:limit])


def _proof_rows(
    db: Connection, shelf: Shelf, request: RecordRunRequest
) -> Iterator[dict[str, str | bytes | None]]:
    for relation in request.relations:
        parts = (relation.subject, relation.predicate, relation.object)
        subject, predicate, object_ = (" ".join(part.split()) for part in parts)
        if not (subject and predicate and object_):
            continue
        subject_key, object_key = entity_key(subject), entity_key(object_)
        for proof in relation.proofs:
            document = _document_of(db, shelf, proof.source) if proof.source.file_name else None
            if proof.source.file_name and not document:
                continue  # it was deleted while the run went on
            stated = Relation(subject=subject, predicate=predicate, object=object_, proofs=[proof])
            stated.proofs[0].run_id = request.run_id
            yield {
                "relation_key": fingerprint(subject_key, folded(predicate), object_key),
                "quote_key": fingerprint(folded(proof.quote), proof.source.snapshot_id),
                "subject_key": subject_key,
                "object_key": object_key,
                "document": document,
                "relation": stated.SerializeToString(),
            }


def _document_of(db: Connection, shelf: Shelf, source: Source) -> str | None:
    """In this workspace if it is there, and else among the owner's attachments."""
    here = documents.c.workspace == shelf.id
    found: str | None = db.scalar(
        select(documents.c.id)
        .join(tables.workspaces, tables.workspaces.c.id == documents.c.workspace)
        .where(documents.c.owner == shelf.owner, documents.c.snapshot == source.snapshot_id)
        .where(or_(here, tables.workspaces.c.name.is_(None)))
        .order_by(here.desc(), (documents.c.file_name == source.file_name).desc())
        .order_by(documents.c.added.desc())
        .limit(1)
    )
    return found


def _usual(spellings: Counter[str]) -> str:
    """The commonest. Among equals, the shortest, and then the one with capitals."""
    return min(spellings, key=lambda spelling: (-spellings[spelling], len(spelling), spelling))


def _merge(subject: str, predicate: str, object_: str, statements: list[Relation]) -> Relation:
    """Each distinct proof removes its share of the doubt that the others leave."""
    distinct: dict[str, Relation.Proof] = {}
    for proof in sorted((each.proofs[0] for each in statements), key=lambda p: -p.confidence):
        distinct.setdefault(folded(proof.quote), proof)
    doubt = math.prod(1 - min(max(p.confidence, 0), _SUREST_PROOF) for p in distinct.values())
    return Relation(
        subject=subject,
        predicate=predicate,
        object=object_,
        confidence=1 - doubt,
        proofs=list(distinct.values())[:_PROOFS_SHOWN],
    )
