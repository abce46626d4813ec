"""The second step: faults that can be seen with no model, in figures, names and small words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from ibid.text.stop_words import STOP_WORDS
from ibid_services.fact_check.evidence import Premise
from ibid_services.fact_check.figures import Figure, lacking
from ibid_services.fact_check.statement import Statement, Word, mentioned
from ibid_services.fact_check.wording import CONDITIONS, DENIALS, HEDGES, is_negation, negations

_NEAR_COPY = 0.7  # the share of a claim's words that stand in its source, in the same order
_SHORT_EDIT = 4


class Flaw(NamedTuple):
    reason: str
    # A fatal flaw rejects the claim. Any other only keeps it from being supported.
    fatal: bool = False


class Edit(NamedTuple):
    """Words of the claim that stand where the source has others. Either side may be empty."""

    written: list[Word]
    original: list[Word]


class Background(NamedTuple):
    """What else the writer saw. It can excuse a figure or a name, but it proves nothing."""

    texts: Sequence[Statement] = ()
    # A passage need not repeat the subject, if the question names it.
    subject: Sequence[Statement] = ()
    # Whether the writer saw nothing more. If not, a claim is rejected only when contradicted.
    complete: bool = True


def unknowns(
    claim: Statement, texts: Sequence[Statement], background: Background, english: bool
) -> Iterator[Flaw]:
    """Figures and names that the texts lack. One that the background lacks too was made up."""
    for figure in lacking(claim.figures, (f for text in texts for f in text.figures)):
        seen = [f for text in (*texts, *background.texts) for f in text.figures]
        excused = any(figure.follows_from(f) or figure.has_digits_of(f) for f in seen)
        reason = f"The evidence does not give the figure “{figure.text}”."
        yield Flaw(reason, fatal=background.complete and not excused and not figure.minor)
    for name in claim.names if english else ():  # other languages spell and capitalize otherwise
        if not any(mentioned(name, text.mentions) for text in (*texts, *background.subject)):
            # The evidence may well have the long form of "UK" or "EV" without capitals.
            short_form = all(word.text.rstrip("s").isupper() for word in name)
            excused = short_form or any(mentioned(name, text.mentions) for text in background.texts)
            reason = f"The evidence does not mention “{claim.spelling(name)}”."
            yield Flaw(reason, fatal=background.complete and not excused)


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
                yield from self._changed_polarity(edit)
            if self.near_copy:
                yield from self._dropped_qualifier(edit)
        yield from self._changed_figures()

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
        if negations(self.claim.keys) != negations(self.source.keys) and self.near_copy:
            # With any other change beside it, "not cheap" may have become "expensive".
            others = {k for k in written + original if not is_negation(k)} - STOP_WORDS["en"]
            verb_forms = len({key[:3] for key in others}) <= 1 and not DENIALS & others
            if verb_forms and self._inside(edit):
                yield Flaw("The source says the opposite.", fatal=not others or len(others) == 2)

    def _dropped_qualifier(self, edit: Edit) -> Iterator[Flaw]:
        dropped = [word.key for word in edit.original if word.text != "May"]
        vital = CONDITIONS - {"only", "until"}
        if self._inside(edit) and len(dropped) <= _SHORT_EDIT:
            vital |= HEDGES
        elif dropped[-1:] == ["that"]:  # "It is a myth that", "Nobody has shown that"
            vital |= HEDGES | DENIALS | {key for key in dropped if is_negation(key)}
        elif dropped[:1] in (["only"], ["until"]) or dropped in (["no"], ["not"]):
            vital |= {dropped[0]}
        kept = (CONDITIONS | HEDGES | {"when", "can"}).intersection(self.claim.keys)
        if (lost := [key for key in dropped if key in vital]) and not kept:
            yield Flaw(f"The source qualifies this with “{lost[0]}”.")

    def _inside(self, edit: Edit) -> bool:
        """Whether the edit is within the part of the source that the claim follows."""
        return bool(edit.written) or self.source.words[-1] not in edit.original


def _neighbours(text: Statement, figure: Figure) -> tuple[str, str]:
    before = [word.key for word in text.words if word.end <= figure.start]
    after = (word.key for word in text.words if word.start >= figure.end)
    return (before[-1] if before else "", next(after, ""))
