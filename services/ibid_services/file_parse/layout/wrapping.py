"""Undoing line breaks."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from ibid.text.words import UNSPACED

_BULLET = re.compile(r"[•◦▪▫■□●○‣⁃·➢►✓\uf000-\uf0ff]\s*|[-*+–]\s+")
_NUMBERED = re.compile(r"(?:\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})\)|\d{1,3}\.|\[\d{1,3}\])\s")
_STOP = re.compile(r"[.!?:…。！？：؟।][\"'”’»)\]）」]*(?:[⁰¹²³⁴-⁹,]+|\[[\d, ]+\])?$")
_UNSPACED = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uff65]")
_WORD = re.compile(r"\w+(?:-\w+)*")
_SPLIT_WORD = re.compile(r"-[ \t]*\n\s*")
_HYPHENS = "-\u2010\xad"


def ends_sentence(line: str) -> bool:
    return bool(_STOP.search(line[-16:]))


def starts_item(line: str) -> bool:
    return bool(_BULLET.match(line) or _NUMBERED.match(line))


def without_bullet(text: str) -> str:
    bullet = _BULLET.match(text)
    # Before a number, a dash may be a minus sign.
    is_sign = bullet and text[0] in "-–+" and text[bullet.end() :][:1].isdigit()
    return text[bullet.end() :] if bullet and not is_sign else text


class Unwrapper:
    """Joins lines. The document's own spelling tells a split word from a compound."""

    def __init__(self, text: str) -> None:
        self._text = text

    def join(self, lines: Sequence[str]) -> str:
        return "".join([*(self._leading_to(*pair) for pair in pairwise(lines)), lines[-1]])

    def _leading_to(self, line: str, after: str) -> str:
        """The line, ending as it must for the next one to follow."""
        last = line.rpartition(" ")[2]
        if "://" in last and last[-1] in "/-_=." and not after[0].isupper():
            in_address = last.endswith(("-", "_", "=", "//")) or "/" in after.partition(" ")[0]
            return line if in_address else f"{line} "
        if line[-1] in _HYPHENS and line[-2:-1].isalnum():
            return self._mended(line, after)
        closed_dash = line[-1] in "—–/" and line[-2:-1].isalnum()
        unspaced = _UNSPACED.match(line[-1]) and _UNSPACED.match(after)
        return line if closed_dash or unspaced else f"{line} "

    def _mended(self, line: str, after: str) -> str:
        head, next_word = _WORD.findall(line[-60:-1])[-1], _WORD.match(after)
        if line[-1] == "\xad":
            return line[:-1]
        if not next_word:
            return line
        start, end = head.rpartition("-")[2].lower(), next_word[0].partition("-")[0].lower()
        if end in ("and", "or", "und", "oder") and start + end not in self._words:
            return f"{line} "  # "pre- and post-war"
        if f"{start}-{end}" in self._words or not (head[-1].isalpha() and after[0].isalpha()):
            return line
        if start + end in self._words:
            return line[:-1]
        two_words = all(len(half) > 3 and half in self._words for half in (start, end))
        changes_case = head[-1].isupper() != after[0].isupper() and len(start) > 1
        return line if two_words or changes_case else line[:-1]

    @cached_property
    def _words(self) -> set[str]:
        """Whole words and hyphenated pairs. Those that a line break splits do not count."""
        tokens = set(_SPLIT_WORD.sub("_", self._text).lower().split())
        words: set[str] = set()
        for compound in _WORD.findall(" ".join(tokens)):
            parts = compound.split("-")
            words.update(parts, map("-".join, pairwise(parts)))
        return words
