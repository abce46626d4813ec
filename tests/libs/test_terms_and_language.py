import subprocess
import sys

import pytest

from ibid.text.language import detect, may_be_english
from ibid.text.terms import terms


@pytest.mark.parametrize(
    ("one", "other", "language"),
    [
        ("The bridges were opened", "bridge opening", ""),
        ("die Häuser", "ein Haus", "de"),
        ("мосты Москвы", "мост в Москве", ""),
        ("ﬁnal café ＡＢＣ", "final cafe abc", "xx"),
        ("snake_case", "snake case", ""),
    ],
)
def test_forms_of_a_word_give_one_term(one, other, language):
    assert terms(one, language) == terms(other, language) != []


def test_versions_stay_whole_and_unspaced_scripts_come_in_pairs():
    assert terms("Python 3.11于北京大学") == ["python", "3.11", "于北", "北京", "京大", "大学"]


@pytest.mark.parametrize(
    "text",
    [
        "van der Waals forces",
        "El Niño effects",
        "Who is 习近平?",
        "Smith et al 2020",
        "Die Hard box office",
        "Los Angeles GDP per capita",
        "café culture",
        "α particle",
        "1932",
    ],
)
def test_english_full_of_foreign_names_is_not_taken_for_foreign(text):
    assert may_be_english(text) and detect(text) in ("en", "")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("When did the bridge open?", "en"),
        ("Wann wurde die Brücke eröffnet?", "de"),
        ("Quelle est la capitale du Japon ?", "fr"),
        ("¿Cuándo se abrió el puente?", "es"),
        ("Что такое квантовый компьютер?", "ru"),
        ("大桥是什么时候开通的？", "zh"),
        ("橋はいつ開通しましたか？", "ja"),
        ("Jaka jest największa rzeka w Polsce?", "pl"),
    ],
)
def test_the_language_of_a_question_is_told(text, language):
    assert (detect(text), may_be_english(text)) == (language, language == "en")


def test_english_does_not_load_the_model():
    program = (
        "import sys; from ibid.text.language import detect; detect('Who built the Pont du Gard?');"
        "sys.exit('py3langid' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
