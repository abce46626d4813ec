"""The first step: is the claim simply a quotation?"""

import re
from collections.abc import Iterable, Iterator

from ibid.text.sentences import Span
from ibid.v1.report_pb2 import Citation
from ibid_services.fact_check.evidence import Excerpt, Text
from ibid_services.fact_check.statement import Statement
from ibid_services.fact_check.wording import qualifies

_CLAUSE_BREAK = re.compile(r"[,;:(—|•]|\s[-–]\s|[.!]\W*\s")
_FEWEST_WORDS_OF_A_PART = 5


def quotation(claim: Statement, excerpts: Iterable[Excerpt]) -> Citation | None:
    """The sentences that the claim copies, whole or by clauses with nothing vital left out."""
    for excerpt, copied, whole in _occurrences(claim, excerpts):
        if _faithful(claim, excerpt.text, copied, whole):
            return excerpt.cite(whole)
    return None


def sentences_holding(words: Statement, excerpts: Iterable[Excerpt]) -> Citation | None:
    """The whole sentences in which these words stand, whatever else those say."""
    return next((excerpt.cite(whole) for excerpt, _, whole in _occurrences(words, excerpts)), None)


def _occurrences(
    words: Statement, excerpts: Iterable[Excerpt]
) -> Iterator[tuple[Excerpt, Span, Span]]:
    """Where the words stand, and the span of the sentences around them."""
    wanted = f" {' '.join(words.keys)} "
    for excerpt in excerpts if words.keys else ():
        text = excerpt.text
        if (at := text.joined_keys.find(wanted)) >= 0:
            first = text.joined_keys.count(" ", 0, at)
            copied = Span(text.words[first].start, text.words[first + len(words.keys) - 1].end)
            touched = [s for s in text.spans if s.start < copied.end and s.end > copied.start]
            yield excerpt, copied, Span(touched[0].start, touched[-1].end)


def _faithful(claim: Statement, source: Text, copied: Span, whole: Span) -> bool:
    if whole.of(source.text).endswith(("?", "？")) != claim.text.rstrip().endswith(("?", "？")):
        return False
    before = [word for word in source.words if whole.start <= word.start < copied.start]
    after = [word for word in source.words if copied.end <= word.start < whole.end]
    if not before and not after:
        return True
    gaps = [source.text[word.end : copied.start] for word in before[-1:]]
    gaps += [source.text[copied.end : word.start] for word in after[:1]]
    return (
        len(claim.keys) >= _FEWEST_WORDS_OF_A_PART
        and all(map(_CLAUSE_BREAK.search, gaps))
        and not qualifies([word.key for word in before + after])
        and source.english  # the list of vital words is English
    )
