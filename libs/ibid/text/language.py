"""Which language a text is in.

The statistical model takes over half a second to load, and misjudges short English questions that
are full of names. So it is asked only about a text whose own words look foreign.
"""

import re
from functools import cache
from typing import Any

from ibid.text.stop_words import STOP_WORDS
from ibid.text.words import UNSPACED

_SAMPLE_CHARACTERS = 600
_SURE = 0.5
_CANDIDATES = """ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv nl no pl pt
    ro ru sk sl sr sv sw ta te th tl tr uk ur vi zh"""

# Function words of languages that have no stop list, and can go a sentence without an accent.
_OTHERS = """adalah ang apa bagaimana co czy dan dari dengan det hur hva hvad hvem hvor hvordan
    jak je jest kuka kwa mga mikä miten nedir ng och og oli sie siapa untuk vad ve yang"""
_ELSEWHERE = frozenset(_OTHERS.split()).union(
    *(words for language, words in STOP_WORDS.items() if language != "en")
)
_ENGLISH = STOP_WORDS["en"] - _ELSEWHERE
_QUESTION_WORDS = frozenset(("how", "what", "when", "where", "which", "who", "why"))
# English has these in names and borrowed phrases: van der Waals, El Niño, et al., per capita.
_BORROWED = "ai al co da dan de del der di du el et la las le los os per un van von"
_FOREIGN = {w for w in _ELSEWHERE - STOP_WORDS["en"] - set(_BORROWED.split()) if len(w) > 1}
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W\d_{UNSPACED}]+")
_LAST_LATIN_LETTER = "\u024f"


def detect(text: str) -> str:
    """An ISO 639-1 code, or "" if the text is too short or too mixed to tell."""
    sample = _sample(text)
    english, foreign = _clues(sample)
    if foreign <= english:
        return "en" if english else ""
    language, probability = _model().classify(sample)
    return str(language) if probability >= _SURE else ""


def may_be_english(text: str) -> bool:
    """Whether models that know only English are worth asking. Bare keywords pass."""
    sample = _sample(text)
    english, foreign = _clues(sample)
    return foreign <= english or _model().classify(sample)[0] == "en"


def _sample(text: str) -> str:
    """From the start, middle and end of a long text, since a title page can mislead."""
    if len(text) <= _SAMPLE_CHARACTERS:
        return text
    third = _SAMPLE_CHARACTERS // 3
    middle = (len(text) - third) // 2
    return " ".join((text[:third], text[middle : middle + third], text[-third:]))


def _clues(text: str) -> tuple[int, int]:
    """How many words speak for English, and how many against. Names do neither."""
    english = foreign = accented = 0
    for n, word in enumerate(_WORD.findall(text)):
        lower = word.lower()
        if lower in _ENGLISH:
            english += 2 if lower in _QUESTION_WORDS else 1
        elif word[0] > _LAST_LATIN_LETTER:
            foreign += len(word) > 1 or not word.islower()  # a lone Greek letter is a symbol
        elif word == lower or (n == 0 and word.istitle()):
            foreign += lower in _FOREIGN
            accented += not word.isascii()
    return english, foreign + accented // 2  # one "café" is still English


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    model.set_languages(_CANDIDATES.split())
    return model
