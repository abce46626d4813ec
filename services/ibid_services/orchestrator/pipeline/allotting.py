"""Sharing the evidence out, so that no two sections say the same thing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ibid.text.words import count_words
from ibid.v1.evidence_pb2 import Passage

_SHORTEST_REMNANT = 12  # words
_CROWDING = 0.85  # what a passage's score is worth after each one from the same source


class Taken:
    """The characters of each snapshot that some section has already."""

    def __init__(self) -> None:
        self._spans: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)

    def add(self, snapshot: str, start: int, end: int) -> None:
        self._spans[snapshot].append((start, end))

    def take(self, passage: Passage) -> Passage | None:
        """What is left of a passage, which may share sentences with its neighbours."""
        start, end = passage.start, passage.end
        for low, high in sorted(self._spans[passage.snapshot_id]):
            if low < end and start < high:
                start, end = (high, end) if low - start < end - high else (start, low)
        text = passage.text[start - passage.start : max(start, end) - passage.start]
        if text != passage.text and count_words(text) < _SHORTEST_REMNANT:
            return None
        left = Passage()
        left.CopyFrom(passage)
        left.text, left.start = text.strip(), start + len(text) - len(text.lstrip())
        left.end = left.start + len(left.text)
        self.add(left.snapshot_id, left.start, left.end)
        return left


def allot(
    wanted: Mapping[str, int], candidates: Mapping[str, Iterable[Passage]], taken: Taken
) -> dict[str, list[Passage]]:
    """The section furthest from its wanted words picks next, taking its first free candidate."""
    queues = {section: iter(candidates[section]) for section in wanted}
    allotted: dict[str, list[Passage]] = {section: [] for section in wanted}
    words: Counter[str] = Counter()
    while queues:
        section = min(queues, key=lambda name: words[name] / wanted[name])
        if passage := next(filter(None, map(taken.take, queues[section])), None):
            allotted[section].append(passage)
            words[section] += count_words(passage.text)
        if not passage or words[section] >= wanted[section]:
            del queues[section]
    return allotted


def varied(passages: Sequence[Passage]) -> list[Passage]:
    """Best first, but a second source goes before the fifth passage of the first."""
    seen: Counter[str] = Counter()

    def worth(passage: Passage) -> float:
        seen[passage.snapshot_id] += 1
        return passage.score * _CROWDING ** (seen[passage.snapshot_id] - 1)

    return sorted(passages, key=worth, reverse=True)


def interleaved(lists: Iterable[Sequence[Passage]]) -> Iterator[Passage]:
    ranked = [(rank, passage) for passages in lists for rank, passage in enumerate(passages)]
    return (passage for _, passage in sorted(ranked, key=lambda entry: entry[0]))
