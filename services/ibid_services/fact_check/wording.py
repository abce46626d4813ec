"""Small words on which a sentence's truth turns."""

from collections.abc import Iterable


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PRONOUNS = _set("he she it they his her its their this these that those such")
NEGATIONS = _set(
    """not no never none neither nor nobody nothing cannot without
    nicht kein keine keinen keiner nie pas jamais aucun aucune nunca ningún ninguna não niet geen
    не нет ни 不 没 未 無 无"""
)
# Words that deny with no "not", so that a paraphrase may rightly put one in their place.
DENIALS = _set(
    """fail fails failed failure lack lacks lacked lacking unable unlikely refuse refused refuses
    deny denied denies reject rejected rejects false falsely untrue myth misconception debunked
    disproved disproven refuted wrongly mistakenly incorrectly erroneously hardly rarely seldom
    non absent absence free impossible unknown unclear little few"""
)
CONDITIONS = _set("if unless provided providing assuming except whether until only suppose")
HEDGES = _set(
    """may might could would possibly perhaps probably likely allegedly alleged reportedly
    supposedly purportedly rumored rumoured claim claims claimed believe believed believes thought
    speculated hypothesized predicted predicts expected expects projected plans planned proposed"""
)


def negations(keys: Iterable[str]) -> int:
    return sum(key in NEGATIONS or key.endswith("n't") for key in keys)


def qualifies(keys: list[str]) -> bool:
    """Whether leaving these words out could change what the rest says."""
    return bool(negations(keys) or (DENIALS | CONDITIONS | HEDGES).intersection(keys))
