"""Small words on which a sentence's truth turns."""

import re
from collections.abc import Iterable
from itertools import permutations

from ibid.text.words import is_negation


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(listed: str) -> str:
    """Patterns that are parted by semicolons, and may be wrapped, as one pattern."""
    return "|".join(" ".join(phrase.split()).replace(" |", "|") for phrase in listed.split(";"))


def phrases(listed: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{any_of(listed)})\b", re.IGNORECASE)


PRONOUNS = word_set("he she it they his her its their this these that those such")
# Not the empty "it" of "It is likely that".
OPENING_PRONOUN = re.compile(
    r"(?:He|She|His|Her|They|Their|Its|It(?!(?: \w+){2,3} that\b| is \w+(?<!ed) to\b))\b"
)
PREPOSITIONS = word_set(
    "of in on at to from for with by than over into against between under near across since despite"
)
# Words that deny with no "not", so that a paraphrase may rightly put one in their place.
DENIALS = word_set(
    """fail fails failed failure lack lacks lacked lacking unable unlikely refuse refused refuses
    deny denied denies reject rejected rejects false falsely untrue myth misconception debunked
    disproved disproven refuted wrongly mistakenly incorrectly erroneously hardly rarely seldom
    non absent absence free impossible unknown unclear little few"""
)
CONDITIONS = word_set("if unless provided providing assuming except whether until only suppose")
HEDGES = word_set(
    """may might could would possibly perhaps probably likely allegedly alleged reportedly
    supposedly purportedly rumored rumoured claim claims claimed believe believed believes thought
    speculated hypothesized predicted predicts expected expects projected plans planned proposed
    argue argues argued insist insists insisted said says according mice rats vitro"""
)

_POLES = """increase increases increased rise rises rose risen raise raises raised grew grows /
    decrease decreases decreased fall falls fell fallen lowers lowered reduce reduces reduced
    decline declines declined dropped shrank;
    higher more greater larger / lower less fewer smaller; highest largest / lowest smallest;
    improves improved / worsens worsened; safe / unsafe dangerous; effective / ineffective;
    legal / illegal; succeeded / failed; approved / rejected; before / after; won / lost;
    north northern / south southern; east eastern / west western; imports / exports"""
OPPOSITES = {
    word: word_set(other)
    for poles in _POLES.split(";")
    for one, other in permutations(poles.split("/"))
    for word in one.split()
}
_CONNECTIVE = re.compile(
    r"[•\s]*(?:(?:However|Moreover|Furthermore|Additionally|In addition|Also|Meanwhile|Similarly"
    r"|Likewise|(?:In|By) contrast|On the other hand|Nevertheless|Notably|In fact|Indeed|Finally"
    r"|For (?:example|instance)|Specifically|In particular|Yes|No), )?"
)


def without_connective(sentence: str) -> str:
    """It ties the sentence to the one before, so no source need say it."""
    return _CONNECTIVE.sub("", sentence, count=1)


def negations(keys: Iterable[str]) -> int:
    return sum(map(is_negation, keys))


def qualifies(keys: list[str]) -> bool:
    """Whether leaving these words out could change what the rest says."""
    return bool(negations(keys) or (DENIALS | CONDITIONS | HEDGES).intersection(keys))
