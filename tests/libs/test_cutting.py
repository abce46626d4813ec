import random

import pytest

from ibid.text.sentences import sentence_spans, settled
from ibid.v1.report_pb2 import Claim, Code
from ibid.writing.cutting import Cutter
from ibid.writing.repeats import Repeats

WRITTEN = """## A heading that nobody checked

Dr. Wätt built **two** engines in 1776. [1][2] They used 3.5 tons a day [3, 4].
See [this](https://a.invalid/x). 😀 Why?【2†L4】

The main points are:
- Coal was cheap. [1] Iron was not [2-3].
1. Steam won.[4]

| Engine | Power | Source |
| --- | :-: | --- |
| Newcomen | 5 hp | [1] |
| Watt \\| Boulton | 10 hp [2] |

```python
a = b[1]. Then

print(a)
```
蒸汽机改变了工业。[1]它也改变了运输。[2]

**References**
[1] Somebody. A book.
"""


def cut(pieces):
    cutter = Cutter()
    return [unit for piece in pieces for unit in cutter.feed(piece)] + list(cutter.close())


def test_markdown_becomes_plain_units_with_their_citations():
    units = cut([WRITTEN])

    assert [(u.text, u.cited, u.block, u.form) for u in units if not isinstance(u, Code)] == [
        ("Dr. Wätt built two engines in 1776.", [1, 2], 0, 0),
        ("They used 3.5 tons a day.", [3, 4], 0, 0),
        ("See this.", [], 0, 0),
        ("😀 Why?", [2], 0, 0),
        ("Coal was cheap.", [1], 2, Claim.BULLET),
        ("Iron was not.", [2, 3], 2, Claim.BULLET),
        ("Steam won.", [4], 3, Claim.BULLET),
        ("Newcomen | 5 hp", [1], 4, Claim.TABLE_ROW),
        ("Watt | Boulton | 10 hp", [2], 4, Claim.TABLE_ROW),
        ("蒸汽机改变了工业。", [1], 5, 0),
        ("它也改变了运输。", [2], 5, 0),
    ]
    assert units[7].columns == ["Engine", "Power"]
    assert units[9] == Code(language="python", text="a = b[1]. Then\n\nprint(a)")


@pytest.mark.parametrize("seed", range(40))
def test_the_units_are_the_same_however_the_stream_arrives(seed):
    rng, pieces, pending, rest = random.Random(seed), [], "", WRITTEN
    while rest:
        size = rng.randint(1, 25)
        pending, rest = pending + rest[:size], rest[size:]
        whole = settled(pending)
        pieces.append(pending[:whole])
        pending = pending[whole:]

    assert cut([*pieces, pending]) == cut([WRITTEN])


@pytest.mark.parametrize("seed", range(40))
def test_sentences_cover_every_visible_character_once(seed):
    rng = random.Random(seed)
    atoms = [
        "Dr.",
        "word",
        "Ünï",
        "3.5",
        ".",
        "?",
        "\n",
        "\r\n",
        " ",
        " ",
        "[1]",
        "😀",
        "。",
        '"',
        "\u00a0",
    ]
    text = "".join(rng.choices(atoms, k=200))

    found = [span.of(text) for span in sentence_spans(text)]

    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(sentence == sentence.strip() != "" and "\n" not in sentence for sentence in found)


def test_tags_that_a_model_wraps_its_answer_in_are_not_sentences():
    units = cut(["<answer>\n<en> The <b> tag is bold. [1]</en>\n</answer>"])

    assert [unit.text for unit in units] == ["The <b> tag is bold."]


@pytest.mark.parametrize("stop", [". [1]", " [1]."])
def test_a_cited_sentence_ends_though_its_quotation_mark_is_never_closed(stop):
    units = cut(
        [f'He said "the dam is safe{stop} It failed in 1990{stop} "Nobody knew," she said.']
    )

    assert [unit.cited for unit in units] == [[1], [1], []]


@pytest.mark.parametrize("start", ["", "\n", "| Engine | Power | Source |\n| --- | --- | --- |\n"])
def test_a_table_that_was_cut_off_goes_on_under_its_own_columns(start):
    cutter = Cutter(Claim(block=4, form=Claim.TABLE_ROW, columns=["Engine", "Power"]))

    (row,) = cutter.feed(f"{start}| Watt | 10 hp [2] |\n")

    assert (row.block, row.columns, row.cells) == (4, ["Engine", "Power"], ["Watt", "10 hp"])


LONG = "In May of that year all of the sick from the northern {} sent to the new ward by the sea."


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (LONG.format("villages were"), LONG.format("villages were also"), True),
        (LONG.format("villages were"), LONG.format("villages were not"), False),
        (LONG.format("villages can be"), LONG.format("villages can't be"), False),
        (LONG.format("villages were"), LONG.format("cities were"), False),
        (LONG.format("villages were"), LONG.format("12 villages were"), False),
        ("SQLite | yes | no", "SQLite | no | yes", False),
    ],
)
def test_only_a_sentence_that_says_the_same_is_a_repeat(first, second, same):
    assert Repeats([Claim(text=first)]).holds(second) == same


def test_sources_named_in_words_are_citations_and_a_closing_list_of_them_is_dropped():
    said = "It rose, as described in Source 3. It fell (Source 2).\n\nSources: A book. [1] A page."

    assert [(unit.text, unit.cited) for unit in cut([said])] == [
        ("It rose.", [3]),
        ("It fell.", [2]),
    ]
