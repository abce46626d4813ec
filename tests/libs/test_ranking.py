import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ibid.ranking import Bm25, Collection, best_first, rank

_terms = st.lists(st.sampled_from("abcdef"), max_size=8)


def textbook_bm25(texts, text, query):
    score = 0
    for term in set(query) & set(text):
        having, repeats = sum(term in each for each in texts), text.count(term)
        length = len(text) * len(texts) / sum(map(len, texts))
        idf = math.log(1 + (len(texts) - having + 0.5) / (having + 0.5))
        score += idf * repeats * 2.2 / (repeats + 1.2 * (0.25 + 0.75 * length))
    return score


@settings(derandomize=True, deadline=None)
@given(st.lists(_terms, max_size=8), _terms)
def test_scores_are_those_of_the_textbook(texts, query):
    expected = [textbook_bm25(texts, text, query) for text in texts]
    assert list(Bm25(texts).scores(query)) == pytest.approx(expected, rel=1e-5)
    assert all(0 <= match <= 1 + 1e-9 for match in Bm25(texts).matches(query))


def test_a_part_of_a_collection_scores_as_it_does_in_the_whole():
    texts = [["a", "b"], ["a"], ["c", "c", "a"]]
    part = Bm25(texts[:2], within=Collection(3, 2, {"a": 3, "b": 1}))
    assert part.scores(["a", "b"]) == pytest.approx(Bm25(texts).scores(["a", "b"])[:2])


def test_among_equal_scores_the_earlier_comes_first():
    assert best_first(np.array([0.0, 2, 1, 2, 1, 1]), 4) == [1, 3, 2, 4]


@pytest.mark.parametrize(
    ("texts", "answered", "unanswered"),
    [
        (
            ["Bread should rest overnight.", "Bees dance.", "The harbour bridge opened in 1932."],
            "When did the harbour bridge open?",
            "Which central banks raised overnight interest rates?",
        ),
        (
            ["Der Teig ruht über Nacht.", "Die Bienen tanzen.", "Die Brücke wurde 1932 eröffnet."],
            "Wann wurde die Brücke eröffnet?",
            "Welche Banken haben über Nacht die Zinsen für Kredite erhöht?",
        ),
    ],
)
async def test_scores_are_absolute(texts, answered, unanswered):
    (best, score), (_, next_score) = await rank(answered, texts, keep=2)
    assert best == 2 and score > 0.7 and next_score < 0.05
    assert (await rank(unanswered, texts, keep=2))[0][1] < 0.08


async def test_no_texts_give_no_ranking():
    assert await rank("anything", [], keep=5) == []


def test_texts_cut_down_to_the_query_score_as_they_do_whole():
    texts, query = [["a", "b", "a", "c"], ["b"], ["c", "c", "d"], []], ["a", "c"]
    cut_down = [[term for term in text if term in query] for text in texts]
    index = Bm25(cut_down, lengths=[len(text) for text in texts])
    assert list(index.matches(query)) == list(Bm25(texts).matches(query))
