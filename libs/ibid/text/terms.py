"""What a text is searched by: its words, cut to their stems."""

import re
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

from ibid.text.stop_words import CHINESE_STOP_WORDS, STOP_WORDS
from ibid.text.words import UNSPACED

# Hangul has spaces, but joins particles to its words, so it too is searched by pairs.
_PAIRED = f"{UNSPACED}\uac00-\ud7af"
_INDIC = "\u0900-\u0963\u0971-\u0dff"  # `\w` leaves out these scripts' vowel signs
_PAIRED_RUN = re.compile(f"([{_PAIRED}]+)")
_WORD = re.compile(rf"\d+(?:\.\d+)+|(?:[^\W_]+|[{_INDIC}])+")
_ASCII_WORD = re.compile(r"[0-9]+(?:\.[0-9]+)+|[a-z0-9]+")
_CHINESE_STOP_WORD = re.compile(CHINESE_STOP_WORDS)
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LONGEST = 40

_LATIN_STEMMERS = frozenset(
    ("ca", "da", "de", "en", "es", "fi", "fr", "hu", "id", "it", "nl", "no", "pt", "ro", "sv", "tr")
)
_SCRIPT_STEMMERS = {"CYRILLIC": "ru", "GREEK": "el", "ARABIC": "ar", "DEVANAGARI": "hi"}


def terms(text: str, language: str = "") -> list[str]:
    """Stems in order, without stop words; pairs of characters where a script has no spaces.

    `language` is that of the words in Latin letters, and English unless it has a stemmer. Other
    scripts speak for themselves. A query matches a text only if both were given the same one.
    """
    language = stemming(language)
    if text.isascii():  # most is, and needs none of the care below
        return [s for word in _ASCII_WORD.findall(text.lower()) if (s := _stem(word, language))]
    found: list[str] = []
    for n, run in enumerate(_PAIRED_RUN.split(unicodedata.normalize("NFKC", text).lower())):
        if n % 2:
            for part in filter(None, _CHINESE_STOP_WORD.split(run)):
                found += [part[i : i + 2] for i in range(max(1, len(part) - 1))]
        else:
            found += [stem for word in _WORD.findall(run) if (stem := _stem(word, language))]
    return found


def index_terms(text: str, language: str = "") -> list[str]:
    """Also each ideograph alone, so that a query finds a word of one character, such as 猫."""
    return terms(text, language) + _IDEOGRAPH.findall(text)


def stemming(language: str) -> str:
    """The language whose rules `terms` uses for this one."""
    return language if language in _LATIN_STEMMERS else "en"


@lru_cache(maxsize=1 << 17)
def _stem(word: str, language: str) -> str:
    script = unicodedata.name(word[0], "").partition(" ")[0]
    language = _SCRIPT_STEMMERS.get(script, language)
    if word in STOP_WORDS.get(language, ()):
        return ""
    # A new stemmer each time: one costs a microsecond, and cannot be shared between threads.
    stem: str = Stemmer(language, 0).stemWord(word[:_LONGEST])
    return _ACCENTS.sub("", unicodedata.normalize("NFD", stem)) if script == "LATIN" else stem
