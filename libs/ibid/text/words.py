"""Words, counted and compared."""

import re
import unicodedata

UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\u0e00-\u0e7f"  # Japanese, Chinese and Thai

_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(r"\w+")
_NEGATION = re.compile(
    r"not|no|never|none|neither|nor|nobody|nothing|cannot|without|.*n't"
    r"|nicht|keine?|keine[nr]|nie|pas|jamais|aucune?|nunca|ningún|ninguna|não|niet|geen"
    r"|не|нет|ни|[不没未無无]"
)


def count_words(text: str) -> int:
    """Where a script has no spaces, two characters count as a word."""
    if text.isascii():
        return len(text.split())
    spaced, characters = _UNSPACED_CHARACTER.subn(" ", text)
    return len(spaced.split()) + (characters + 1) // 2


def folded(text: str) -> str:
    """The words alone, so that texts which differ in case and punctuation are equal."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def is_negation(word: str) -> bool:
    """Of a word in lower case."""
    return bool(_NEGATION.fullmatch(word))
