"""A PDF's footnotes, whose raised numbers are read as plain ones: "It opened.1 Then"."""

import re
from collections.abc import Iterator, Sequence

from ibid.v1.file_parse_pb2 import Block

_CALL = re.compile(r"(?:(?<=[^\d\s][.,;])|(?<=\d{4}\.))(\d{1,3})(?=\s|$)")
_NOTE = re.compile(r"(?:^|(?<=\s))(\d{1,3}) ?(?=[A-Z“\"]|http|www\.)")


def with_footnote_marks(blocks: Sequence[Block]) -> Iterator[Block]:
    """A number becomes `[^1]` only if it stands both after a sentence and before a note."""
    called = {label for block in blocks for label in _CALL.findall(block.text)}
    notes = {n: labels for n, block in enumerate(blocks) if (labels := _notes(block, called))}
    noted = set().union(*notes.values())
    for n, block in enumerate(blocks):
        pattern, labels, mark = (
            (_NOTE, notes[n], "[^{}] ") if n in notes else (_CALL, noted, "[^{}]")
        )
        yield Block(
            text=_marked(block.text, pattern, labels, mark),
            heading=block.heading,
            links=block.links,
        )


def _notes(block: Block, called: set[str]) -> set[str]:
    """The labels of the notes in a block, which count up from its first word."""
    first = _NOTE.match(block.text)
    if block.heading or not first or first[1] not in called:
        return set()
    labels: list[str] = []
    for label in _NOTE.findall(block.text):
        if not labels or int(label) == int(labels[-1]) + 1:
            labels.append(label)
    return set(labels)


def _marked(text: str, pattern: re.Pattern[str], labels: set[str], mark: str) -> str:
    return pattern.sub(
        lambda found: mark.format(found[1]) if found[1] in labels else found[0], text
    )
