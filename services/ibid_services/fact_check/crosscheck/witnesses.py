"""The evidence as independent voices: reprints of one text count as one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from ibid.v1.report_pb2 import Citation
from ibid_services.fact_check.evidence import Excerpt, Line
from ibid_services.fact_check.statement import Statement

# Two writers do not hit on this many words in a row by chance.
_COPIED_RUN = 12
_REPRINTED_SHARE = 0.4
_MOST_SIMILAR = 6


class Witnesses:
    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        self._excerpts = excerpts
        self._origins = _origins(excerpts)
        self._lines_with: defaultdict[str, list[Line]] = defaultdict(list)
        for line in (line for excerpt in excerpts for line in excerpt.lines):
            for term in sorted(line.said.terms):
                self._lines_with[term].append(line)

    def origin(self, source: int) -> int:
        """The same number for a source and all its reprints."""
        return self._origins.get(source, source)

    def lines_of(self, citation: Citation) -> list[Line]:
        excerpt = next((e for e in self._excerpts if e.holds(citation)), None)
        return excerpt.lines_of(citation) if excerpt else []

    def similar(self, said: Statement, share: float, besides: Iterable[int]) -> list[Line]:
        """Lines with that share of the terms, from neither those sources nor their reprints."""
        heard = set(map(self.origin, besides))
        shared = Counter(
            line for term in sorted(said.terms) for line in self._lines_with.get(term, ())
        )
        return [
            line
            for line, count in shared.most_common()
            if count >= max(2, share * len(said.terms)) and self.origin(line.source) not in heard
        ][:_MOST_SIMILAR]


def copied(one: Statement, other: Statement) -> bool:
    return not _runs(one).isdisjoint(_runs(other))


def _runs(text: Statement) -> set[int]:
    starts = range(len(text.keys) - _COPIED_RUN + 1)
    return {hash(tuple(text.keys[n : n + _COPIED_RUN])) for n in starts}


def _origins(excerpts: Sequence[Excerpt]) -> dict[int, int]:
    runs: defaultdict[int, set[int]] = defaultdict(set)
    snapshots = {excerpt.passage.source: excerpt.passage.snapshot_id for excerpt in excerpts}
    for excerpt in excerpts:
        runs[excerpt.passage.source] |= _runs(excerpt.text)
    origins = {source: source for source in runs}
    for one, other in combinations(sorted(runs), 2):
        smaller = min(len(runs[one]), len(runs[other]))
        same = snapshots[one] and snapshots[one] == snapshots[other]
        if same or len(runs[one] & runs[other]) > _REPRINTED_SHARE * smaller:
            merged, kept = origins[other], origins[one]
            origins = {s: kept if origin == merged else origin for s, origin in origins.items()}
    return origins
