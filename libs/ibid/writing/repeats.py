"""Keeping a sentence from being said twice."""

from collections import Counter
from collections.abc import Iterable

from ibid.text.words import folded, is_negation
from ibid.v1.report_pb2 import Claim

_SAME = 0.9


class Repeats:
    def __init__(self, shown: Iterable[Claim] = ()) -> None:
        self._said = [folded(claim.text).split() for claim in shown]

    def holds(self, sentence: str) -> bool:
        words = folded(sentence).split()
        return any(_same(words, said) for said in self._said)

    def admit(self, sentence: str) -> bool:
        """Whether it is new. If so, it is remembered."""
        if new := not self.holds(sentence):
            self._said.append(folded(sentence).split())
        return new


def _same(first: list[str], second: list[str]) -> bool:
    """Whether one is the other with an idle word or two put in."""
    short, long = sorted((first, second), key=len)
    rest = iter(long)
    if len(short) < _SAME * len(long) or not all(word in rest for word in short):
        return False
    added = Counter(long) - Counter(short)
    # Folding leaves a lone "t" of "can't".
    return all(word.isalpha() and word != "t" and not is_negation(word) for word in added)
