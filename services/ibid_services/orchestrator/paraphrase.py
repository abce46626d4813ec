"""Whether two questions ask the same thing. Embeddings alone put "best" right beside "worst"."""

import re
from collections.abc import Sequence

from ibid import local_models
from ibid.text.language import may_be_english
from ibid.text.terms import terms
from ibid.text.words import folded

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*|\b(?:one|two|three|four|five|ten|first|second|third|last)\b")
# Small words that turn a question round, though search ignores them.
_PIVOTS = re.compile(
    r"\b(?:not|no|never|without|against|before|after|above|below|over|under|more|most|less|least"
    r"|few|up|down|from|to|by|who|when|where|why|many|much|did|was|were|will|should)\b"
    r"|n['’]t\b|\+\+|#"
)
_FILLER = frozenset(terms("please tell explain describe know want like give show exactly briefly"))
_SIMILAR = 0.9


async def closest_paraphrase(question: str, earlier: Sequence[str]) -> int | None:
    places = [n for n, other in enumerate(earlier) if _could_be_the_same(question, other)]
    if not places or not may_be_english(question):
        return None
    try:
        asked, *others = await local_models.embed(
            [question, *(earlier[n] for n in places)], query=True
        )
    except local_models.ModelUnavailable:
        return None
    similarity, place = max(
        (float(asked @ other), n) for other, n in zip(others, places, strict=True)
    )
    return place if similarity >= _SIMILAR else None


def _could_be_the_same(first: str, second: str) -> bool:
    """The same numbers, pivots and content words, in the same order."""
    return _skeleton(first) == _skeleton(second)


def _skeleton(question: str) -> list[str]:
    bones = []
    for word in question.lower().split():
        bones += _NUMBER.findall(word) + _PIVOTS.findall(word)
        bones += [term for term in terms(folded(word)) if term not in _FILLER]
    return bones
