from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from ibid.text.passages import MOST_WORDS, Block, cut
from ibid.text.sentences import sentences
from ibid.text.snapshots import snapshot_id
from ibid.text.words import count_words

LONG = " ".join(f"Sentence number {n} says a little more than the last one did." for n in range(60))

_scraps = st.sampled_from(
    ["One two. ", "word ", "大桥开通。", "字", "x", "\n", " ", "🌉", "\0", "\r"]
)
_runs = st.builds(str.__mul__, _scraps | st.text(max_size=5), st.integers(1, 400))
_blocks = st.tuples(st.lists(_runs, max_size=4).map("".join), st.integers(0, 2), st.booleans())


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(_blocks, max_size=6))
def test_passages_are_short_exact_slices_that_leave_nothing_out(blocks):
    text, passages = cut(blocks)
    covered = 0
    for passage in passages:
        assert passage.text == text[passage.start : passage.end] == passage.text.strip() != ""
        assert passage.snapshot_id == snapshot_id(text)
        assert count_words(passage.text) <= MOST_WORDS
        assert passage.end > covered and not text[covered : passage.start].strip()
        covered = passage.end
    assert covered == len(text)


def test_a_long_paragraph_is_cut_between_sentences_and_neighbours_share_one():
    _, passages = cut([(LONG, 0)])
    parts = [sentences(passage.text) for passage in passages]
    assert {sentence for part in parts for sentence in part} == set(sentences(LONG))
    assert len(parts) > 3 and all(one[-1] == next_[0] for one, next_ in pairwise(parts))


def test_a_passage_never_spans_two_pages():
    text, passages = cut([("First.", 1), (" ", 1), ("Second.", 1), ("Third.", 2)])
    assert text == "First.\n\nSecond.\n\nThird."
    assert [(each.text, each.page) for each in passages] == [
        ("First.\n\nSecond.", 1),
        ("Third.", 2),
    ]


def test_a_heading_stays_with_what_follows_it():
    paragraph = " ".join(sentences(LONG)[:6])
    _, passages = cut([(paragraph, 0), ("Results", 0), (LONG, 0)])
    assert passages[0].text == paragraph
    assert passages[1].text.startswith("Results\n\nSentence number 0")


def test_a_section_starts_its_own_passage_unless_the_one_before_says_too_little():
    authors, abstract = "Ada Lovelace, University of London. " * 5, sentences(LONG)[0]
    blocks = [Block("On Engines", 1, True), Block(authors, 1), Block("Abstract", 1, True)]
    blocks += [Block(abstract, 1), Block("Keywords", 1, True), Block("engines", 1)]
    assert [passage.text for passage in cut(blocks)[1]] == [
        f"On Engines\n\n{authors.strip()}",
        f"Abstract\n\n{abstract}\n\nKeywords\n\nengines",
    ]


def test_a_sentence_ends_after_a_closing_quotation_mark_or_bracket():
    each = [
        'She said: "It is not enough." [2]',
        "(Nobody listened to it.) [3]",
        "Prices rose (as they do.)",
        "Its maker (Acme Inc.) Germany sold.",
    ]
    assert sentences(" ".join(each)) == each
