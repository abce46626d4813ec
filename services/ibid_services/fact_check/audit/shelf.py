"""The pages that an audit has read, cut into passages and ready to be searched."""

from collections.abc import Collection, Mapping

import numpy as np

from ibid.ranking import Bm25, best_first
from ibid.text.passages import cut
from ibid.text.terms import terms
from ibid.v1.library_pb2 import Snapshot
from ibid_services.fact_check.evidence import Excerpt


class Shelf:
    def __init__(self, pages: Mapping[int, Snapshot]) -> None:
        """`pages` are by source number."""
        self.snapshots: list[Snapshot] = []
        self.excerpts: list[Excerpt] = []
        for number, page in pages.items():
            text, passages = cut((block, 0) for block in page.text.split("\n\n"))
            self.snapshots.append(Snapshot(text=text, source=page.source))
            self.snapshots[-1].source.number = number
            for passage in passages:
                passage.source = number
            self.excerpts += map(Excerpt, passages)
        self.sources = {snapshot.source.number: snapshot.source for snapshot in self.snapshots}
        self._owners = np.array([excerpt.passage.source for excerpt in self.excerpts], int)
        self._index = Bm25(terms(excerpt.passage.text) for excerpt in self.excerpts)

    def search(self, text: str, sources: Collection[int], keep: int) -> list[Excerpt]:
        """The passages of those sources that best fit the text."""
        scores = np.where(np.isin(self._owners, list(sources)), self._index.scores(terms(text)), -1)
        return [self.excerpts[n] for n in best_first(scores, keep) if scores[n] >= 0]

    def pages(self, sources: Collection[int]) -> list[Excerpt]:
        return [self.excerpts[n] for n in np.flatnonzero(np.isin(self._owners, list(sources)))]
