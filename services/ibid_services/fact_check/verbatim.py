"""The first step: is the claim simply a quotation?"""

import re
from collections.abc import Iterable

from ibid.text.sentences import Span
from ibid.v1.report_pb2 import Citation
from ibid_services.fact_check.evidence import Excerpt, Text
from ibid_services.fact_check.statement import Statement
from ibid_services.fact_check.wording import qualifies

_CLAUSE_BREAK = re.compile(r"[,;:(—|•]|\s[-–]\s|[.!]\W*\s")
_FEWEST_WORDS_OF_A_PART = 5


def quotation(claim: Statement, excerpts: Iterable[Excerpt]) -> Citation | None:
    """The sentences that the claim copies whole, or by whole clauses with nothing vital left out."""
    if not claim.keys:
        return None
    wanted = f" {' '.join(claim.keys)} "
    for excerpt in excerpts:
        joined = excerpt.text.joined_keys
        if (at := joined.find(wanted)) >= 0 and (
            span := _faithful(claim, excerpt.text, first=joined.count(" ", 0, at))
        ):
            return excerpt.cite(span)
    return None


def _faithful(claim: Statement, source: Text, first: int) -> Span | None:
    start, end = source.words[first].start, source.words[first + len(claim.keys) - 1].end
    touched = [span for span in source.spans if span.start < end and span.end > start]
    whole = Span(touched[0].start, touched[-1].end)
    if whole.of(source.text).endswith(("?", "？")) != claim.text.rstrip().endswith(("?", "？")):
        return None
    before = [word for word in source.words if whole.start <= word.start < start]
    after = [word for word in source.words if end <= word.start < whole.end]
    if not before and not after:
        return whole
    gaps = [source.text[word.end : start] for word in before[-1:]]
    gaps += [source.text[end : word.start] for word in after[:1]]
    sound = (
        len(claim.keys) >= _FEWEST_WORDS_OF_A_PART
        and all(map(_CLAUSE_BREAK.search, gaps))
        and not qualifies([word.key for word in before + after])
        and source.english  # the list of vital words is English
    )
    return whole if sound else None
