"""Figures and names that the evidence does not have at all."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ibid_services.fact_check.figures import lacking
from ibid_services.fact_check.flaws import Flaw
from ibid_services.fact_check.statement import Statement, mentioned

_COUNTED = re.compile(r"\b(?:the|these|those) $", re.IGNORECASE)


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
        if figure.text == "two" and _COUNTED.search(claim.text, 0, figure.start):
            continue  # "the two firms" only points back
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
