"""Filling a budget of words with the best passages, from many sources and with no copies."""

from collections import Counter, deque
from collections.abc import Container

from ibid.text.words import count_words
from ibid_services.retrieval.relevance import Scored

_OWN_SHARE = 0.7
# What a passage is worth to this section once another section has it.
_SECOND_USE = 0.5
_NEARLY_EQUAL = 0.85

Place = tuple[str, int]


def place_of(entry: Scored) -> Place:
    return entry.passage.snapshot_id, entry.passage.start


def select(
    own: list[Scored], web: list[Scored], words: int, used: Container[Place]
) -> list[Scored]:
    """The user's material gets up to 70%, and more only where the web has too little."""
    basket = _Basket(words, used)
    basket.fill(own, words * _OWN_SHARE if web else words)
    basket.fill(web, words)
    basket.fill(own, words)
    return sorted(basket.chosen, key=lambda entry: -entry.score)


class _Basket:
    def __init__(self, words: int, used: Container[Place]) -> None:
        self.chosen: list[Scored] = []
        self._budget, self._used = words, used
        self._words: Counter[str] = Counter()
        self._term_sets: list[set[str]] = []
        self._seen: set[Place] = set()

    def fill(self, ranked: list[Scored], up_to: float) -> None:
        queues: dict[str, deque[Scored]] = {}
        for entry in sorted(ranked, key=self._worth, reverse=True):
            if place_of(entry) not in self._seen:
                queues.setdefault(entry.passage.snapshot_id, deque()).append(entry)
        while heads := [queue[0] for queue in queues.values() if queue]:
            entry = max(heads, key=self._worth)
            source, size = entry.passage.snapshot_id, count_words(entry.passage.text)
            if self.chosen and self._words.total() + size > up_to:
                return
            self._seen.add(place_of(queues[source].popleft()))
            if self._is_new(entry):
                self.chosen.append(entry)
                self._term_sets.append(set(entry.candidate.terms))
                self._words[source] += size

    def _worth(self, entry: Scored) -> float:
        """It halves by the time that a source has a third of the budget, and goes on falling."""
        share = self._words[entry.passage.snapshot_id] / self._budget
        repeat = _SECOND_USE if place_of(entry) in self._used else 1
        return entry.score * repeat / (1 + 3 * share)

    def _is_new(self, entry: Scored) -> bool:
        """Nearly the same words with other numbers make another fact, as in a table's rows."""
        mine = set(entry.candidate.terms)
        return not any(
            len(mine & other) >= _NEARLY_EQUAL * len(mine | other)
            and not any(term[0].isdigit() for term in mine - other)
            for other in self._term_sets
        )
