"""A figure that the source does give, but as a limit, as a change, or of something else."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ibid_services.fact_check.evidence import Premise
from ibid_services.fact_check.figures import Figure, lacking
from ibid_services.fact_check.flaws import Flaw
from ibid_services.fact_check.statement import Statement, Word, terms_of
from ibid_services.fact_check.wording import phrases

_DATES = ("year", "month", "decade")
_LONGEST_DATELINE = 8  # words
_LIMIT = phrases(
    """up to; as (?:much|many|high|low|little|few|long) as; max\\w*; min\\w*; limit\\w*; cap\\w*;
    reach\\w*; within; rang\\w+; start\\w*; or (?:more|less|fewer); can; may; could; top; under"""
)
_CHANGE = phrases(
    """(?:increas|decreas|reduc|declin|rais|improv)\\w+; r[io]se[ns]?; f[ae]ll\\w*; gr[eo]w\\w*;
    cuts?; drop\\w*; lower(?:s|ed); climb\\w*; jump\\w*; shr[ai]nks?;
    eas(?:ed|es); slow(?:ed|s); soar\\w*; surg(?:e|es|ed)"""
)


class _Use(NamedTuple):
    """A figure where it stands."""

    figure: Figure
    line: Statement
    words: list[Word]  # the part of the line that it belongs to

    @property
    def preposition(self) -> str:
        return next((w.key for w in reversed(self.words) if w.end <= self.figure.start), "")

    @property
    def unit(self) -> set[str]:
        """The terms that are only parts of figures: "million", "June"."""
        figures = self.line.figures
        return terms_of(w for w in self.words if any(f.start <= w.start < f.end for f in figures))

    @property
    def terms(self) -> set[str]:
        return terms_of(self.words) - self.unit


def misuses(claim: Statement, premise: Premise) -> Iterator[Flaw]:
    if not claim.figures:
        return
    given = [use for line in premise.lines + premise.context for use in _uses(line.said)]
    for use in _uses(claim):
        origins = [origin for origin in given if use.figure.follows_from(origin.figure)]
        if not origins or (use.figure.minor and not use.figure.kind) or use.figure.kind == "month":
            continue
        said = origins[0].line.spelling(origins[0].words)
        if all(_bent(use, origin) for origin in origins):
            yield Flaw(f"The source says “{said}”.")
        elif all(_misplaced(use, origin, given) for origin in origins):
            yield Flaw(f"The source gives “{use.figure.text}” for something else: “{said}”.")


def _uses(line: Statement) -> Iterator[_Use]:
    """An "and" parts two figures' words, unless it is that of a range."""
    ranges = [figure.end for figure in line.figures if figure.in_range]
    for clause in line.clauses if line.figures else ():
        for _, run in groupby(clause, lambda w: w.key == "and" and w.start - 1 not in ranges):
            words = list(run)
            for figure in line.figures:
                if words[0].start < figure.end <= words[-1].end + 1:
                    yield _Use(figure, line, words)


def _bent(use: _Use, origin: _Use) -> bool:
    """The same number with another meaning: "up to 6" as "6", or "by 18%" as "to 18%"."""
    written, original = use.figure, origin.figure
    if written.kind in _DATES:
        return False
    bounds = (written.qualifier, original.qualifier)
    if set(bounds) == {"over", "under"}:
        return True
    if bounds == ("over", "about") and math.isclose(written.value, original.value):
        return True
    limit = original.qualifier == "under" or original.in_range
    if limit and not (written.qualifier or written.in_range or _LIMIT.search(use.line.text)):
        ends = [f for f in origin.line.figures if f.in_range and f is not original]
        return lacking(ends, use.line.figures) == ends
    prepositions = {use.preposition, origin.preposition}
    changes = all(_CHANGE.search(each.line.text) for each in (use, origin))
    return changes and len(prepositions) == 2 and prepositions <= {"by", "to", "from"}


def _misplaced(use: _Use, origin: _Use, given: list[_Use]) -> bool:
    """Whether the words beside the figure are those that the source has beside another."""
    if not origin.terms or origin.line.opens_with_pronoun:
        return False
    rivals = [rival for rival in given if _fits_better(use, rival, origin)]
    unrelated = (use.line.terms - use.unit).isdisjoint(origin.line.terms)
    if use.figure.kind not in _DATES:
        return unrelated or bool(rivals)
    # A page gives a year once, often in a dateline, for much that it tells.
    elsewhere = unrelated and len(origin.line.words) > _LONGEST_DATELINE
    return any(elsewhere or use.terms <= rival.terms for rival in rivals)


def _fits_better(use: _Use, rival: _Use, origin: _Use) -> bool:
    own = origin.terms - rival.terms
    theirs = rival.terms - (origin.terms if rival.line is origin.line else origin.line.terms)
    also_given = [other for other in _uses(use.line) if other.figure.follows_from(rival.figure)]
    if any(other.words == use.words for other in also_given):
        return False
    return (
        rival.figure.kind == origin.figure.kind
        and not rival.figure.minor
        and bool(own and use.terms & theirs)
        and own.isdisjoint(use.terms if also_given else use.line.terms)
    )
