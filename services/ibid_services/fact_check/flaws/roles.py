"""Who did what to whom. A claim can have every word of its source, and have this backwards."""

from collections.abc import Iterator
from itertools import combinations, takewhile
from typing import NamedTuple

from ibid_services.fact_check.evidence import Premise
from ibid_services.fact_check.flaws import Flaw
from ibid_services.fact_check.statement import Statement, Word, content, mentioned, terms_of
from ibid_services.fact_check.wording import PREPOSITIONS, PRONOUNS, phrases, word_set

# With no parser, a verb is a word that ends in "ed", or one of these.
_VERBS = word_set(
    """beat beats bought buys built causes claim claims drives driven drove eats exceeds follows
    gave given leads led lost made makes outperforms owns paid pays prevents produces reduces
    replaces requires said says sells sold sent supplies taught told took won wrote written"""
)
_SYMMETRIC = word_set("married met joined merged partnered tied matched associated linked related")
_ARTICLES = word_set("a an the")
_BE = word_set("is are was were be been being")
_LINKS = word_set("and or that which who whom whose after before because when as")
_REFERS_BACK = phrases(
    """he; she; it; they; his; her; its; their; this; these; we; our; the (?:company|firm|group|city
    |country|team|club|band|film|book|study|report|authors?|agency|government|latter|former)"""
)
_FEWEST_TERMS_OF_A_DEED, _MOST_NAMES_OF_ONE_FACT = 3, 3


class _Act(NamedTuple):
    verb: Word
    actor: list[Word]
    target: list[Word]


def reversals(claim: Statement, premise: Premise) -> Iterator[Flaw]:
    lines = [line.said for line in premise.lines + premise.context]
    in_source = [(act, line) for line in lines for act in _acts(line)]
    for act in _acts(claim):
        alike = [(a, line) for a, line in in_source if _stem(a.verb) == _stem(act.verb)]
        if alike and all(_backwards(act, other) for other, _ in alike):
            yield Flaw(f"The source has the two sides of “{act.verb.text}” the other way round.")
        elif alike and all(_by_another(act, claim, *other) for other in alike):
            other, line = alike[0]
            yield Flaw(f"The source says this of “{line.spelling(other.actor)}”.")
    yield from _exchanged_names(claim, lines[0])
    yield from _borrowed_name(claim, lines)


def _stem(verb: Word) -> str:
    return verb.term or verb.key


def _acts(text: Statement) -> Iterator[_Act]:
    for clause in text.clauses:
        for n, word in enumerate(clause):
            before, after = clause[:n], clause[n + 1 :]
            if word.key == "than":
                yield _Act(word, _phrase(before[::-1])[::-1], _phrase(after))
            elif _is_verb(word) and not (before and before[-1].key in _ARTICLES):
                subject = _phrase(before[::-1])[::-1]
                if after and after[0].key == "by":
                    yield _Act(word, _up_to_a_preposition(_phrase(after[1:])), subject)
                elif not _BE.intersection(w.key for w in before[-2:]):
                    yield _Act(word, subject, _phrase(after))


def _is_verb(word: Word) -> bool:
    regular = word.key.endswith("ed") and word.key not in _SYMMETRIC
    return word.text.islower() and (regular or word.key in _VERBS)


def _phrase(words: list[Word]) -> list[Word]:
    return list(takewhile(lambda word: word.key not in _LINKS, words))


def _up_to_a_preposition(words: list[Word]) -> list[Word]:
    return list(takewhile(lambda word: word.key not in PREPOSITIONS - {"of"}, words))


def _backwards(written: _Act, original: _Act) -> bool:
    actor, target = terms_of(written.actor), terms_of(written.target)
    was_actor, was_target = terms_of(original.actor), terms_of(original.target)
    if written.verb.key == "than" and not _same_comparison(written, original):
        return False
    promoted = (actor - target) & (was_target - was_actor)
    demoted = (target - actor) & (was_actor - was_target)
    return bool(promoted and demoted)


def _same_comparison(written: _Act, original: _Act) -> bool:
    """With another adjective, the sides rightly change: "A is faster" is "B is slower"."""
    one, other = (
        {w.key for w in act.actor if w.key.endswith("er") or w.key in ("more", "less", "worse")}
        for act in (written, original)
    )
    return one == other


def _by_another(written: _Act, claim: Statement, original: _Act, line: Statement) -> bool:
    """Whether the claim names one doer where the source plainly has a different one."""
    named = terms_of(word for word in written.actor if word in claim.capitalized)
    own = [word for word in original.actor if word in line.capitalized]
    if not named or not own or written.verb.key == "than" or original.actor[0].key in PRONOUNS:
        return False
    same_deed = (terms_of(written.target) or claim.terms) & (line.terms - named)
    return bool(same_deed) and terms_of(written.actor).isdisjoint(terms_of(original.actor))


def _exchanged_names(claim: Statement, source: Statement) -> Iterator[Flaw]:
    """Two names that have taken each other's places, whatever the verb has become."""
    ours, theirs = _places(claim), _places(source)
    for first, second in combinations([name for name in ours if name in theirs], 2):
        (one, place), (other, other_place) = ours[first], ours[second]
        (was_other, was_place), (was_one, was_other_place) = theirs[second], theirs[first]
        if (
            was_other.start < was_one.start
            and (place, other_place) == (was_place, was_other_place)
            and _related(claim, one, other)
            and _related(source, was_other, was_one)
        ):
            yield Flaw(f"The source has “{one.text}” and “{other.text}” the other way round.")
            return


def _places(text: Statement) -> dict[str, tuple[Word, str]]:
    """For each word that opens a name and stands only once: the preposition before it, if any."""
    capitalized = set(text.capitalized)
    return {
        word.key: (word, before.key if before and before.key in PREPOSITIONS else "")
        for before, word in zip([None, *text.words], text.words, strict=False)
        if word in capitalized and before not in capitalized and text.keys.count(word.key) == 1
    }


def _related(text: Statement, one: Word, other: Word) -> bool:
    """Whether one acts on the other in one clause: they are neither listed nor equated."""
    clause = text.clause_at(one.start)
    between = [w for w in clause if one.end <= w.start < other.start and w.text.islower()]
    keys = {word.key for word in between}
    equated = keys & _BE and not ("by" in keys and any(map(_is_verb, between)))
    mutual = equated or keys & (_SYMMETRIC | {"and", "or", "with", "s", "than"})
    return other in clause and bool(terms_of(between)) and not mutual


def _borrowed_name(claim: Statement, lines: list[Statement]) -> Iterator[Flaw]:
    """A name from one line, put into what another line says of somebody or somewhere else."""
    if len(claim.capitalized_runs) > _MOST_NAMES_OF_ONE_FACT:
        return
    for name in claim.capitalized_runs:
        clause = claim.clause_at(name[0].start)
        if len(deed := content(clause) - content(name)) < _FEWEST_TERMS_OF_A_DEED:
            deed = content(claim.words) - content(name)
        shares = {line: len(deed & content(line.words)) for line in lines}
        home = max(lines, key=shares.__getitem__)
        its_own = [shares[line] for line in lines if mentioned(name, line.mentions)]
        if (
            its_own
            and shares[home] >= max(_FEWEST_TERMS_OF_A_DEED, 2 * max(its_own) + 1, len(deed) / 2)
            and (rival := _left_out(home, claim, like=name))
        ):
            yield Flaw(f"The source says this of “{rival}”, not “{claim.spelling(name)}”.")


def _left_out(line: Statement, claim: Statement, like: list[Word]) -> str:
    """A name of the line that the claim lacks, and whose place this one could have taken."""
    for name in line.capitalized_runs:
        if _REFERS_BACK.search(line.text, 0, name[0].start):
            break  # to the claim's name, for all we know
        alike = len(name) > 1 if len(like) > 1 else len(name) == 1 and _is_name(name, line)
        weekday = name[0].key.endswith("day")
        involved = content(line.clause_at(name[0].start)) & content(claim.words)
        if alike and involved and not weekday and not mentioned(name, claim.mentions):
            return line.spelling(name)
    return ""


def _is_name(run: list[Word], line: Statement) -> bool:
    """A line's first word may be one if it acts alone: "Microsoft has", but not "Prices rose"."""
    following = next((word for word in line.words if word.start > run[0].start), run[0])
    acts = following.key in ("has", "had") or _is_verb(following)
    return run in line.names or (acts and not run[0].key.endswith("s"))
