"""Faithful and altered paraphrases of made-up facts. All of them are model-written and labelled."""

import random
from pathlib import Path
from typing import NamedTuple

ALTERATIONS = ("negated", "number changed", "name swapped")

_PEOPLE = ["Elena Varga", "Thomas Reed", "Amara Osei", "Pablo Sanz", "Ingrid Moe", "Kenji Sato"]
_TOWNS = ["Veldra", "Orlen", "Marbury", "Tessaly", "Norhaven", "Caldera"]
# A source's sentence, and two paraphrases of it with their verbs as <affirmed|denied>.
_FACTS = [
    (
        "{who} founded a shipyard in {where} that employed {n} workers.",
        "The shipyard that {who} set up in {where} <had|did not have> a workforce of {n}.",
        "A total of {n} people <worked|never worked> at the {where} shipyard founded by {who}.",
    ),
    (
        "A survey led by {who} counted {n} nesting pairs of herons near {where}.",
        "Near {where}, {who}'s survey <found|did not find> {n} pairs of nesting herons.",
        "{n} nesting pairs of herons <were|were not> recorded near {where} in a survey by {who}.",
    ),
    (
        "The council of {where} paid {who} ${n} for the painting.",
        "{who} <received|never received> ${n} from {where}'s council for the painting.",
        "The painting <earned|did not earn> {who} ${n}, paid by the council of {where}.",
    ),
    (
        "Under mayor {who}, {where} planted {n} trees along its river.",
        "{n} trees <were|were not> planted by the river in {where} while {who} was mayor.",
        "With {who} as its mayor, {where} <added|failed to add> {n} trees along the river.",
    ),
    (
        "The clinic that {who} runs in {where} treated {n} patients last winter.",
        "Last winter {n} patients <got|did not get> treatment at {who}'s clinic in {where}.",
        "{who}'s {where} clinic <cared|didn't care> for {n} patients last winter.",
    ),
]


class Case(NamedTuple):
    kind: str  # "faithful", or how it was altered
    claim: str
    evidence: str


def generated(seed, facts):
    """Half of the wrong names and numbers stand elsewhere in the passage, which is harder."""
    rng = random.Random(seed)
    for _ in range(facts):
        (source, *paraphrases), (neighbour, *_) = rng.sample(_FACTS, 2)
        picks = (rng.sample(pool, 3) for pool in (_PEOPLE, _TOWNS, range(120, 990, 7)))
        true, nearby, absent = (
            dict(zip(("who", "where", "n"), values, strict=True))
            for values in zip(*picks, strict=True)
        )
        evidence = " ".join(rng.sample([source.format(**true), neighbour.format(**nearby)], 2))
        before, verbs, after = rng.choice(paraphrases).replace(">", "<").split("<")
        affirmed, denied = (before + verb + after for verb in verbs.split("|"))
        yield Case("faithful", affirmed.format(**true), evidence)
        yield Case("negated", denied.format(**true), evidence)
        for kind, slot in (("number changed", "n"), ("name swapped", rng.choice(["who", "where"]))):
            wrong = true | {slot: rng.choice([nearby, absent])[slot]}
            yield Case(kind, affirmed.format(**wrong), evidence)


def written(name):
    """From a file in which `>` opens a passage, `+` a faithful claim and `-` a distorted one."""
    evidence = ""
    for line in Path(__file__).with_name(f"claims_{name}.txt").read_text("utf-8").splitlines():
        if line.startswith(">"):
            evidence = line[2:]
        elif line.startswith(("+", "-")):
            yield Case("faithful" if line[0] == "+" else "distorted", line[2:], evidence)
