"""Sentences of two sources that cannot both be right.

An entailment model finds a contradiction in almost any two sentences of the same shape: "Males
weigh 30 kg" and "Females weigh 20 kg". So code first finds the one point on which they differ, a
figure or a denial, and the model is asked whether they would agree but for that.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ibid import local_models
from ibid.cpu import compute
from ibid.text.words import is_negation
from ibid.v1.evidence_pb2 import Source
from ibid.v1.report_pb2 import Claim, Contradiction
from ibid_services.fact_check.crosscheck.witnesses import Witnesses, copied
from ibid_services.fact_check.evidence import Line
from ibid_services.fact_check.figures import Figure, lacking
from ibid_services.fact_check.statement import Statement, mentioned
from ibid_services.fact_check.wording import OPPOSITES, negations, word_set

_SAME_POINT = 0.5  # the share of a line's terms that its rival must hold
_DIMENSIONS = word_set("long wide high deep thick old")
_SURE = 0.8
_MOST_TRIES = 6
_BETTER_SOURCE = 0.1


class _Dispute(NamedTuple):
    one: Line
    other: Line
    # The premise, and what it must entail for the two to be about the same thing.
    test: tuple[str, str]


async def contradictions(
    claims: Sequence[Claim], witnesses: Witnesses, sources: Iterable[Source]
) -> list[Contradiction]:
    """Disputes over the lines that the claims rest on."""
    disputes = await compute(_disputes, claims, witnesses)
    by_number = {source.number: source for source in sources}
    found = []
    settled: set[Line] = set()
    for one, other, test in disputes[:_MOST_TRIES]:
        if settled.isdisjoint((one, other)) and await _agree(*test):
            settled |= {one, other}
            found.append(_weighed(one, other, witnesses, by_number))
    return found


async def _agree(premise: str, hypothesis: str) -> bool:
    first, second = Statement(premise), Statement(hypothesis)
    if first.keys == second.keys:
        return True
    with suppress(local_models.ModelUnavailable):
        if await compute(lambda: first.english and second.english):
            return bool((await local_models.entailment([(premise, hypothesis)]))[0, 0] >= _SURE)
    return False


def _disputes(claims: Sequence[Claim], witnesses: Witnesses) -> list[_Dispute]:
    citations = (c for claim in claims if claim.verdict == Claim.SUPPORTED for c in claim.citations)
    found: dict[frozenset[Line], _Dispute] = {}
    for one in dict.fromkeys(line for c in citations for line in witnesses.lines_of(c)):
        for other in witnesses.similar(one.said, _SAME_POINT, besides=[one.source]):
            short, long = sorted((one.said, other.said), key=lambda said: len(said.terms))
            if _same_subject(one, other) and (test := next(_reconciled(long, short), None)):
                found.setdefault(frozenset((one, other)), _Dispute(one, other, test))
    return sorted(found.values(), key=lambda d: len(d.one.said.terms ^ d.other.said.terms))


def _same_subject(one: Line, other: Line) -> bool:
    """ "The town had 5,000 people" is about whatever town its passage is about."""
    if one.said.opens_with_pronoun or other.said.opens_with_pronoun:
        return False
    short, long = sorted((one, other), key=lambda line: len(line.said.terms))
    names = [word for name in short.said.names for word in name]
    if not all(mentioned([word], long.excerpt.text.mentions) for word in names):
        return False
    if names or short.said.keys[0] != "the":
        return True
    around = [word for line in short.excerpt.lines for name in line.said.names for word in name]
    return not around or mentioned(around, long.excerpt.text.mentions) >= _SAME_POINT


def _reconciled(long: Statement, short: Statement) -> Iterator[tuple[str, str]]:
    """The two sentences with their one difference removed, if there is just one."""
    differing = [
        f
        for f in lacking(short.figures, long.figures)
        if lacking(long.figures, [f]) == long.figures
    ]
    if len(differing) == 1 and negations(long.keys) == negations(short.keys):
        [figure] = differing
        rivals = [f for f in lacking(long.figures, short.figures) if _incompatible(figure, f)]
        if len(rivals) == 1 and _measure_alike(short, figure, long, rivals[0]):
            yield long.text, _edited(short, figure.start, figure.end, rivals[0].text)
    elif not differing and negations(long.keys) + negations(short.keys) == 1:
        yield _affirmed(long), _affirmed(short)
    elif not differing:
        for word in short.words:
            opposites = OPPOSITES.get(word.key, frozenset()).intersection(long.keys)
            if (
                len(opposites) == 1
                and word.key not in long.keys
                and opposites.isdisjoint(short.keys)
            ):
                yield long.text, _edited(short, word.start, word.end, min(opposites))


def _incompatible(one: Figure, other: Figure) -> bool:
    """Estimates and bounds leave room for each other."""
    if one.kind != other.kind or {one.qualifier, other.qualifier} & {"over", "under"}:
        return False
    low, high = sorted(abs(figure.value * figure.size) for figure in (one, other))
    return high > low * 1.2 or not (one.qualifier or other.qualifier)


def _measure_alike(one: Statement, figure: Figure, other: Statement, rival: Figure) -> bool:
    """The model takes "22 metres wide" to follow from "22 metres long"."""
    after = [
        next((word.key for word in said.words if word.start >= f.end), "")
        for said, f in ((one, figure), (other, rival))
    ]
    return len(_DIMENSIONS.intersection(after)) < 2


def _affirmed(said: Statement) -> str:
    for word in said.words:
        if is_negation(word.key) and "only" not in said.keys:
            verb = {"cannot": "can", "can't": "can", "won't": "will"}.get(word.key)
            kept = verb or (word.key.removesuffix("n't") if word.key.endswith("n't") else "")
            return _edited(said, word.start, word.end, kept)
    return said.text


def _edited(said: Statement, start: int, end: int, replacement: str) -> str:
    return " ".join(f"{said.text[:start]}{replacement}{said.text[end:]}".split())


def _weighed(
    one: Line, other: Line, witnesses: Witnesses, sources: Mapping[int, Source]
) -> Contradiction:
    def strength(line: Line) -> tuple[int, float, str]:
        source = sources.get(line.source, Source())
        return (
            _voices(line, other if line is one else one, witnesses),
            source.quality,
            source.published,
        )

    (voices, quality, date), (rival_voices, rival_quality, rival_date) = map(strength, (one, other))
    if voices != rival_voices:
        first_wins = voices > rival_voices
        most, fewest = max(voices, rival_voices), min(voices, rival_voices)
        why = f"The first is stronger: {most} independent sources say it, against {fewest}."
    elif abs(quality - rival_quality) >= _BETTER_SOURCE:
        first_wins = quality > rival_quality
        why = "The first is stronger: its source is of a more authoritative kind."
    elif date and rival_date and not (date.startswith(rival_date) or rival_date.startswith(date)):
        first_wins = date > rival_date
        newer, older = max(date, rival_date), min(date, rival_date)
        why = f"The first is stronger: it is more recent ({newer}, against {older})."
    else:
        first_wins, why = True, "Neither has clearly stronger evidence."
    stronger, weaker = (one, other) if first_wins else (other, one)
    return Contradiction(stronger=stronger.cite(), weaker=weaker.cite(), reason=why)


def _voices(line: Line, rival: Line, witnesses: Witnesses) -> int:
    """How many independent sources take this line's side against its rival."""
    allies = (
        ally
        for ally in witnesses.similar(line.said, _SAME_POINT, besides=[line.source, rival.source])
        if not copied(ally.said, line.said)
        and not lacking(lacking(line.said.figures, rival.said.figures), ally.said.figures)
        and any(_reconciled(ally.said, rival.said))
        and not any(_reconciled(ally.said, line.said))
    )
    return 1 + len({witnesses.origin(ally.source) for ally in allies})
