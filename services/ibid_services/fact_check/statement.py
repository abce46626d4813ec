"""A sentence, with its words, terms, figures and names worked out when first needed."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from ibid.text.language import may_be_english
from ibid.text.stop_words import STOP_WORDS
from ibid.text.terms import terms
from ibid.text.words import UNSPACED
from ibid_services.fact_check.figures import Figure, figures_in
from ibid_services.fact_check.wording import PREPOSITIONS, PRONOUNS

_FOOTNOTE = re.compile(r"\[\^?\d{1,4}(?:\s*[,;–-]\s*\d{1,4})*\]|\[citation needed\]")
_MARKS = "\u0300-\u036f\u0900-\u0963\u0971-\u0dff"  # accents and vowel signs, which `\w` leaves out
_WORD = re.compile(
    rf"(?:(?<![^\s(])[-−])?\d+(?:[.,]\d+)*|[{UNSPACED}%$€£¥<>≤≥≠]|(?:[A-Z]\.){{2,}}"
    rf"|(?:[^\W\d_{UNSPACED}]|[{_MARKS}])+(?:(?<=n)['’]t\b)?"
)
_SPELLING = str.maketrans({"’": "'", "−": "-"})
_OPENS_A_CLAUSE = re.compile(r"[.!?:;|•\"“‘(\n]")
_ENDS_A_CLAUSE = re.compile(r"[,;:—–()|]\s|\s[-–(]|—|[.!?]\W*\s")
_JOINS_NAMES = re.compile("[ -]")
_CONTRASTS = frozenset(("but", "while", "whereas", "although", "though"))
_SHORTEST_ROOT = 4


class Word(NamedTuple):
    text: str
    key: str  # equal for words that differ only in case or typography
    start: int
    end: int

    @property
    def term(self) -> str:
        """Its stem. Empty for a function word or a number."""
        return _term(self.key)


class Statement:
    def __init__(self, text: str) -> None:
        # Footnote marks become spaces, so that offsets hold.
        self.text = _FOOTNOTE.sub(lambda mark: " " * len(mark[0]), text)

    @cached_property
    def words(self) -> list[Word]:
        return [Word(m[0], _key(m[0]), *m.span()) for m in _WORD.finditer(self.text)]

    @cached_property
    def keys(self) -> list[str]:
        return [word.key for word in self.words]

    @cached_property
    def clauses(self) -> list[list[Word]]:
        """Its words, parted at punctuation and at words such as "but"."""
        clauses: list[list[Word]] = []
        end = 0
        for word in self.words:
            if (
                not end
                or word.key in _CONTRASTS
                or _ENDS_A_CLAUSE.search(self.text, end, word.start)
            ):
                clauses.append([])
            clauses[-1].append(word)
            end = word.end
        return clauses

    @cached_property
    def term_list(self) -> list[str]:
        """Without numbers, which are compared by value."""
        return [term for term in terms(self.text) if not term[0].isdigit()]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(self.term_list)

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in(self.text)

    @cached_property
    def english(self) -> bool:
        return may_be_english(self.text)

    @cached_property
    def opens_with_pronoun(self) -> bool:
        return bool(self.keys) and self.keys[0] in PRONOUNS

    @cached_property
    def capitalized(self) -> list[Word]:
        """The words that may be part of a name."""
        return [
            word
            for word in self.words
            if not word.text.islower()
            and word.text.lower() != word.text
            and len(word.key) > 1
            and (word.key not in STOP_WORDS["en"] or word.text.isupper())
            and not any(f.start <= word.start < f.end for f in self.figures)
        ]

    @cached_property
    def capitalized_runs(self) -> list[list[Word]]:
        return self._runs([word for word in self.capitalized if word.key not in PREPOSITIONS])

    @cached_property
    def names(self) -> list[list[Word]]:
        """Runs of capitalized words. A clause's first word has a capital anyway, so is left out."""
        openers = {
            word
            for end, word in zip([0, *(w.end for w in self.words)], self.words, strict=False)
            if word.text.istitle()
            and (not end or _OPENS_A_CLAUSE.search(self.text, end, word.start))
        }
        return self._runs([word for word in self.capitalized if word not in openers])

    def _runs(self, words: list[Word]) -> list[list[Word]]:
        runs: list[list[Word]] = []
        for word in words:
            if not (runs and _JOINS_NAMES.fullmatch(self.text, runs[-1][-1].end, word.start)):
                runs.append([])
            runs[-1].append(word)
        return runs

    @cached_property
    def mentions(self) -> frozenset[str]:
        """All that a name may be known by here: words, their roots, and initials."""
        initials = (
            "".join(word.key[0] for word in run)
            for is_name, run in groupby(
                (word for word in self.words if word.key not in ("of", "and", "for", "the")),
                lambda word: word.text[0].isupper(),
            )
            if is_name
        )
        short_forms = {run[a:b] for run in initials for a in (0, 1) for b in range(a + 2, a + 7)}
        return frozenset({*map(root, self.keys), *(f"={form}" for form in short_forms)})

    def clause_at(self, offset: int) -> list[Word]:
        return next(clause for clause in self.clauses if clause[-1].end > offset)

    def spelling(self, words: list[Word]) -> str:
        return self.text[words[0].start : words[-1].end]


def root(key: str) -> str:
    """Equal for "Europe" and "European", "Zürich" and "Zurich", but not Austria and Australia."""
    if not key.isascii():
        key = "".join(c for c in unicodedata.normalize("NFD", key) if not unicodedata.combining(c))
    for ending in ("ians", "ian", "ans", "ese", "ish", "an", "ia", "es", "s", "a", "e", "y", "i"):
        if key.endswith(ending) and len(key) - len(ending) >= _SHORTEST_ROOT:
            return key.removesuffix(ending).removesuffix("e")
    return key


def mentioned(name: list[Word], mentions: frozenset[str]) -> float:
    """The share of a name's words that a text holds. "WHO" and its full form count alike."""
    if len(name) > 1 and "".join(word.key[0] for word in name) in mentions:
        return 1
    held = (root(w.key) in mentions or (w.text.isupper() and f"={w.key}" in mentions) for w in name)
    return sum(held) / len(name)


def terms_of(words: Iterable[Word]) -> set[str]:
    return {word.term for word in words} - {""}


def content(words: list[Word]) -> set[str]:
    """Their terms, and their numbers as written."""
    return terms_of(words) | {word.key for word in words if word.key[0].isdigit()}


@lru_cache(maxsize=1 << 15)
def _term(key: str) -> str:
    return next((term for term in terms(key) if not term[0].isdigit()), "")


def _key(word: str) -> str:
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).translate(_SPELLING)
    return word.casefold().replace(".", "") if word.endswith(".") else word.casefold()
