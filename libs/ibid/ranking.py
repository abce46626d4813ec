"""How well texts fit a query.

Every score is absolute, from 0 to 1: the best of several irrelevant texts still scores near 0.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibid import local_models
from ibid.cpu import compute
from ibid.text.language import detect, may_be_english
from ibid.text.terms import index_terms, terms

Scores = NDArray[np.float64]

_SATURATION = 1.2  # BM25's k1
_LENGTH_PENALTY = 0.75  # BM25's b

# A text's log-odds of being relevant are the cross-encoder's logit and the first stage's score,
# weighted. The weights were chosen with tests/evals/ranking.py.
_LOGIT_WEIGHT = 0.35
_EVEN_ODDS = 0.3  # the first-stage score that counts neither for a text nor against it
WORDS_ALONE, WORDS_AND_MEANING = 2.0, 8.0


class Collection(NamedTuple):
    """What BM25 needs to know of a collection when it is shown only some of the texts."""

    size: int
    mean_length: float
    texts_with: dict[str, int]


class Bm25:
    """An inverted index over texts, each given as its terms.

    Given their `lengths`, the texts may leave out the terms that will not be asked for.
    """

    def __init__(
        self,
        texts: Iterable[Sequence[str]],
        within: Collection | None = None,
        lengths: Sequence[int] | None = None,
    ) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        uses, sizes = array("q"), []
        for text in texts:
            uses.extend(map(numbers.__getitem__, text))
            sizes.append(len(text))
        self._numbers, self._size, self._within = dict(numbers), len(sizes), within
        # One sort groups the (term, text) pairs by term, and counts the repeats of each.
        pairs = np.frombuffer(uses, np.int64) << 32 | np.arange(len(sizes)).repeat(sizes)
        pairs, repeats = np.unique(pairs, return_counts=True)
        self._starts = np.searchsorted(pairs >> 32, np.arange(len(numbers) + 1))
        self._texts = (pairs & 0xFFFFFFFF).astype(np.int32)
        whole = np.array(lengths or sizes, np.int64)
        mean_length = within.mean_length if within else whole.sum() / max(1, len(sizes))
        relative = whole[self._texts] / mean_length
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative)
        self._weights = (repeats * (_SATURATION + 1) / (repeats + damping)).astype(np.float32)

    def scores(self, query: Iterable[str]) -> Scores:
        """Plain BM25, for each text in order."""
        scores = np.zeros(self._size)
        for term in dict.fromkeys(query):
            found = self._postings(term)
            scores[self._texts[found]] += self._rarity(term) * self._weights[found]
        return scores

    def matches(self, query: Sequence[str]) -> Scores:
        """BM25 from 0 to 1, where the best text scores the share of the query that it holds."""
        scores = self.scores(query)
        if not scores.any():
            return scores
        best = scores.argmax()
        # Adding 1 keeps the subject in view when every text is about it, and so it is not rare.
        weights = {term: 1 + self._rarity(term) for term in query}
        held = sum(w for term, w in weights.items() if best in self._texts[self._postings(term)])
        return scores * (held / sum(weights.values()) / float(scores[best]))

    def texts_with(self, term: str) -> int:
        return len(self._texts[self._postings(term)])

    def _postings(self, term: str) -> slice:
        number = self._numbers.get(term)
        return slice(0, 0) if number is None else slice(*self._starts[number : number + 2])

    def _rarity(self, term: str) -> float:
        if self._within:
            return rarity(self._within.texts_with.get(term, 0), self._within.size)
        return rarity(self.texts_with(term), self._size)


def rarity(texts_with_term: int, texts: int) -> float:
    return float(np.log((texts + 1) / (texts_with_term + 0.5)))


def best_first(scores: NDArray[np.floating], keep: int) -> list[int]:
    """The places of the highest scores. Among equals, the earlier wins."""
    places = np.arange(len(scores))
    if 0 < keep < len(scores):
        places = np.flatnonzero(scores >= np.partition(scores, -keep)[-keep])
    return [int(place) for place in places[np.argsort(-scores[places], kind="stable")[:keep]]]


async def rank(query: str, texts: Sequence[str], keep: int) -> list[tuple[int, float]]:
    """The places and scores of the `keep` best texts, best first. Nothing is embedded."""
    matches = await compute(_match, query, texts)
    chosen = best_first(matches, keep)
    scores = await rerank(query, [texts[place] for place in chosen], matches[chosen], WORDS_ALONE)
    return [(chosen[n], float(scores[n])) for n in best_first(scores, keep)]


async def rerank(query: str, texts: Sequence[str], first: Scores, weight: float) -> Scores:
    """Rescores a short list. The cross-encoder reads those that it can, which is English alone."""
    scores = unconfirmed(first)
    if readable := await compute(_in_english, query, texts):
        try:
            logits = await local_models.relevance(query, [texts[n] for n in readable])
        except local_models.ModelUnavailable:
            return scores
        odds = _LOGIT_WEIGHT * logits + weight * (first[readable] - _EVEN_ODDS)
        scores[readable] = 1 / (1 + np.exp(-odds))
    return scores


def unconfirmed(first: Scores) -> Scores:
    """What first-stage scores are worth alone: one word of five is chance, and four is not."""
    return first**2


def _match(query: str, texts: Sequence[str]) -> Scores:
    language = detect(query) or detect(" ".join(texts))
    return Bm25(index_terms(text, language) for text in texts).matches(terms(query, language))


def _in_english(query: str, texts: Sequence[str]) -> list[int]:
    if not may_be_english(query):
        return []
    return [n for n, text in enumerate(texts) if may_be_english(text)]
