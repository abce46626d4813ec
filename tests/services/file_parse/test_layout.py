import random

import pytest

from ibid_services.file_parse.layout.direction import words_in_order
from ibid_services.file_parse.layout.lines import Line, Page, Piece
from ibid_services.file_parse.layout.paragraphs import arrange


def scattered_line(chance, baseline, words):
    pieces, left = [], chance.choice([0, 0, 12, 250])
    for _ in range(chance.choice([1, 1, 1, 2, 3, 3])):
        text = " ".join(next(words) for _ in range(chance.choice([1, 1, 9])))
        pieces.append(Piece(text, left, left := left + 5 * len(text)))
        left += chance.choice([10, 40])
    return Line(pieces, baseline, chance.choice([10, 10, 10, 8, 14]), chance.random() < 0.1)


@pytest.mark.parametrize("seed", range(60))
def test_no_layout_loses_a_word(seed):
    chance, used = random.Random(seed), []

    def words():
        while True:
            name = "".join(chance.choices("abcdefghij", k=8))
            used.append(chance.choice([name, name, name.title(), str(chance.randrange(10**9))]))
            yield used[-1] + chance.choice(["", "", "", "."])

    source = words()
    pages = [
        Page(n, [scattered_line(chance, 12 * row, source) for row in range(chance.randint(0, 25))])
        for n in range(1, 4)
    ]
    text = " ".join(block.text for block in arrange(pages))
    assert [word for word in used if word not in text] == []


def drawn(visual):
    return [Piece(letter, 5 * n, 5 * n + 5) for n, letter in enumerate(visual) if letter != " "]


def test_numbers_and_latin_words_keep_their_order_in_a_line_that_runs_leftwards():
    visual = " ".join(["1,200", "שלום"[::-1], "New York", "עיר"[::-1]])
    words = words_in_order(drawn(visual), 10)
    assert [word.text for word in words] == ["עיר", "New", "York", "שלום", "1,200"]


def test_the_letters_of_an_arabic_ligature_are_put_back_in_order():
    characters = [Piece("س", 10, 15), Piece("ا", 5, 10), Piece("ل", 5, 10), Piece("م", 0, 5)]
    assert [word.text for word in words_in_order(characters, 10)] == ["سلام"]


def test_a_page_of_two_short_lines_has_no_running_head():
    lines = [Line([Piece(text, 0, 40)], top, 10) for text, top in (("Annex", 0), ("1947", 12))]
    assert "1947" in " ".join(block.text for block in arrange([Page(1, lines)]))
