"""Knowledge graphs put straight into a workspace, since the testbed's model finds no relations."""

import random

from ibid.v1.library_pb2 import RecordRunRequest, Relation
from tests.stack import as_user

_PLACES = ["Veldra", "Orlen", "Halden", "Sorrel", "Marrow", "Ennis", "Grimsholt", "Dunlin"]
_THINGS = ["Barrage", "Estuary", "Fund", "Harbour", "Province", "Marsh", "Trust", "Lock"]
_PREDICATES = ["funds", "borders", "supplies", "employs", "protects"]


def relation(subject, predicate, object, confidence):
    proof = Relation.Proof(quote=f"{subject} {predicate} {object}.", confidence=confidence)
    return Relation(subject=subject, predicate=predicate, object=object, proofs=[proof])


def network(entities):
    """A few hubs and many leaves, with three relations to every two entities."""
    rng = random.Random(1)
    plain = [f"{place} {thing}" for thing in _THINGS for place in _PLACES]
    names = [*plain, *(f"{plain[n % len(plain)]} {n}" for n in range(len(plain), entities))]
    pairs = [(n, int(n * rng.random() ** 2)) for n in [*range(1, entities), *range(2, entities, 2)]]
    return [
        relation(names[one], rng.choice(_PREDICATES), names[other], rng.uniform(0.3, 1))
        for one, other in pairs
    ]


async def record(host, user, workspace, relations):
    with as_user(user):
        request = RecordRunRequest(workspace=workspace, run_id="run", relations=relations)
        await host.peers.library.RecordRun(request)
