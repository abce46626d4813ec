"""Keeping a sentence from being said twice."""

from collections.abc import Iterable

from ibid.text.words import folded
from ibid.v1.report_pb2 import Claim

_SAME = 0.9


class Repeats:
    def __init__(self, shown: Iterable[Claim] = ()) -> None:
        self._said = [set(folded(claim.text).split()) for claim in shown]

    def holds(self, sentence: str) -> bool:
        words = set(folded(sentence).split())
        return any(_same(words, said) for said in self._said)

    def admit(self, sentence: str) -> bool:
        """Whether it is new. If so, it is remembered."""
        if new := not self.holds(sentence):
            self._said.append(set(folded(sentence).split()))
        return new


def _same(first: set[str], second: set[str]) -> bool:
    differing = first ^ second
    close = len(first & second) >= _SAME * len(first | second)
    return close and not any(character.isdigit() for word in differing for character in word)
