"""A figure, a name or a "not" that was changed in wording otherwise taken from the source."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from ibid.text.stop_words import STOP_WORDS
from ibid.text.words import is_negation
from ibid_services.fact_check.evidence import Premise
from ibid_services.fact_check.figures import Figure, lacking
from ibid_services.fact_check.flaws import Flaw
from ibid_services.fact_check.statement import Statement, Word, mentioned
from ibid_services.fact_check.wording import DENIALS, OPPOSITES, negations

_NEAR_COPY = 0.7  # the share of a claim's words that stand in its source, in the same order
_SHORT_EDIT = 4


class Edit(NamedTuple):
    """Words of the claim that stand where the source has others. Either side may be empty."""

    written: list[Word]
    original: list[Word]


@dataclass(frozen=True)
class Comparison:
    """A claim, laid word for word beside the closest line of its premise."""

    claim: Statement
    premise: Premise

    @property
    def source(self) -> Statement:
        return self.premise.lines[0].said

    @cached_property
    def edits(self) -> list[Edit]:
        matcher = SequenceMatcher(None, self.claim.keys, self.source.keys, autojunk=False)
        return [
            Edit(self.claim.words[a:b], self.source.words[c:d])
            for action, a, b, c, d in matcher.get_opcodes()
            if action != "equal"
        ]

    @cached_property
    def likeness(self) -> float:
        return 1 - sum(len(edit.written) for edit in self.edits) / max(1, len(self.claim.words))

    @property
    def near_copy(self) -> bool:
        return self.likeness >= _NEAR_COPY

    @property
    def rewords(self) -> bool:
        """Whether it nearly copies its source, but with a word of its own that carries meaning."""
        written = {word.key for edit in self.edits for word in edit.written}
        return self.near_copy and bool(written - STOP_WORDS["en"] - set(self.source.keys))

    def flaws(self) -> Iterator[Flaw]:
        for edit in self.edits:
            if len(edit.written) <= _SHORT_EDIT >= len(edit.original):
                yield from self._changed_name(edit)
                yield from self._lookalike_name(edit)
                yield from self._changed_polarity(edit)
        yield from self._changed_figures()
        yield from self._opposites()

    def _opposites(self) -> Iterator[Flaw]:
        """A word whose opposite the source has, and nothing like it. "Than" can turn it round."""
        said = set(self.premise.said.keys)
        for word in self.claim.words if "than" not in self.claim.keys else ():
            opposites = OPPOSITES.get(word.key, frozenset())
            rivals = opposites.intersection(self.source.keys).difference(self.claim.keys)
            if rivals and said.isdisjoint(OPPOSITES[min(rivals)]):
                yield Flaw(f"The source says “{min(rivals)}”, not “{word.text}”.")

    def _changed_figures(self) -> Iterator[Flaw]:
        """A figure that stands between the same words as a different one does in the source."""
        for figure in self.claim.figures:
            place = _neighbours(self.claim, figure)
            rivals = [f for f in self.source.figures if _neighbours(self.source, f) == place]
            if not rivals or any(figure.follows_from(f) or figure.has_digits_of(f) for f in rivals):
                continue
            # A claim that joins two lines may repeat the wording of one with the other's figure.
            if self.near_copy or lacking(rivals, self.claim.figures):
                certain = self.near_copy and bool(lacking([figure], self.source.figures))
                yield Flaw(f"The source says “{rivals[0].text}”, not “{figure.text}”.", certain)

    def _changed_name(self, edit: Edit) -> Iterator[Flaw]:
        written = [word for word in edit.written if word in self.claim.capitalized]
        original = [word for word in edit.original if word in self.source.capitalized]
        if not written or not original or self._same_name(written, original):
            return
        new = mentioned(written, self.source.mentions) < 1
        is_name = self._is_name(written[-1], self.claim)
        replaces_name = self._is_name(original[-1], self.source)
        name_for_name = (written, original) == edit
        if self.near_copy:
            changed = (is_name or (name_for_name and replaces_name)) and (
                new or not self._in_a_list(written)
            )
        else:
            changed = name_for_name and is_name and replaces_name and new
        if changed:
            said, source = self.claim.spelling(written), self.source.spelling(original)
            certain = self.near_copy and new and is_name and replaces_name and self.claim.english
            yield Flaw(f"The source says “{source}”, not “{said}”.", certain)

    def _lookalike_name(self, edit: Edit) -> Iterator[Flaw]:
        """Swaps that pass for no change of name: "Nigeria" for "Niger", "Who" for "Beatles"."""
        if len(edit.written) == len(edit.original) == 1 and self.near_copy:
            [written], [original] = edit
            short, long = sorted((written.key, original.key), key=len)
            is_name = self._is_name(written, self.claim) or self._is_name(original, self.source)
            small_word = written.key in STOP_WORDS["en"] and written.text.istitle()
            if is_name and (long.startswith(short) or (small_word and written.start)):
                yield Flaw(f"The source says “{original.text}”, not “{written.text}”.")

    def _same_name(self, written: list[Word], original: list[Word]) -> bool:
        """Two forms of one name, or two parts of it: "Marie" and "Curie"."""
        one, other = Statement(self.claim.spelling(written)), self.source.spelling(original)
        both = {word.key for word in written + original}
        return (
            mentioned(written, Statement(other).mentions) == 1
            or mentioned(original, one.mentions) == 1
            or any(both <= {word.key for word in name} for name in self._passage_names)
        )

    def _is_name(self, word: Word, within: Statement) -> bool:
        """A sentence's first word is one if the passage capitalizes it elsewhere too."""
        names = (*within.names, *self._passage_names)
        return any(word.text == known.text for name in names for known in name)

    @property
    def _passage_names(self) -> list[list[Word]]:
        return [name for line in self.premise.lines[0].excerpt.lines for name in line.said.names]

    def _in_a_list(self, words: list[Word]) -> bool:
        before, after = self.claim.text[: words[0].start], self.claim.text[words[-1].end :]
        return before.endswith((", ", " and ", " or ")) or after.startswith((",", " and ", " or "))

    def _changed_polarity(self, edit: Edit) -> Iterator[Flaw]:
        written, original = ([word.key for word in side] for side in edit)
        if negations(written) == negations(original) or {"only", "or"} & {*written, *original}:
            return  # "not only" and "whether or not" deny nothing
        if "unless" in (*self.claim.keys, *self.source.keys):
            return  # it may have become "if not"
        if negations(self.claim.keys) != negations(self.source.keys) and self.near_copy:
            # With any other change beside it, "not cheap" may have become "expensive".
            others = {k for k in written + original if not is_negation(k)} - STOP_WORDS["en"]
            verb_forms = len({key[:3] for key in others}) <= 1 and not DENIALS & others
            if verb_forms and self._inside(edit):
                yield Flaw("The source says the opposite.", fatal=not others or len(others) == 2)

    def _inside(self, edit: Edit) -> bool:
        """Whether the edit is within the part of the source that the claim follows."""
        return bool(edit.written) or self.source.words[-1] not in edit.original


def _neighbours(text: Statement, figure: Figure) -> tuple[str, str]:
    before = [word.key for word in text.words if word.end <= figure.start]
    after = (word.key for word in text.words if word.start >= figure.end)
    return (before[-1] if before else "", next(after, ""))
