"""Cutting a text into the passages that are ranked, quoted and cited."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ibid.text.sentences import Span, sentence_spans
from ibid.text.snapshots import snapshot_id
from ibid.text.words import count_words
from ibid.v1.evidence_pb2 import Passage

MOST_WORDS = 150
_FEWEST_WORDS = 40  # a shorter run of blocks takes in the next, even if that must then be divided
_FEWEST_IN_SECTION = 20  # a shorter section says too little alone, and joins the next
_MOST_OVERLAP_WORDS = 50
_MOST_HEADING_WORDS = 12
_CHARACTERS_PER_WORD = 10
_BETWEEN_BLOCKS = "\n\n"
# Ends at a space if it can, and is short enough for a passage in any script.
_FRAGMENT = re.compile(r"\S.{0,199}(?<=\S)(?!\S)|\S{1,200}")


class Block(NamedTuple):
    text: str
    page: int = 0
    heading: bool = False


def cut(blocks: Iterable[Block | tuple[str, int]]) -> tuple[str, list[Passage]]:
    """Joins blocks into a snapshot's text, and covers it with passages.

    A passage is whole sentences from one page and one section. Where a block is divided,
    neighbours share a sentence.
    """
    given = (Block(*block) for block in blocks)
    cleaned = (block._replace(text=block.text.replace("\0", "").strip()) for block in given)
    kept = [block for block in cleaned if block.text]
    text = _BETWEEN_BLOCKS.join(block.text for block in kept)
    snapshot, passages, offset = snapshot_id(text), [], 0
    for page, on_page in groupby(kept, attrgetter("page")):
        for run, words in _runs(list(on_page)):
            for span in [Span(0, len(run))] if words <= MOST_WORDS else _windows(run):
                start, end = offset + span.start, offset + span.end
                passages.append(
                    Passage(
                        snapshot_id=snapshot, text=span.of(run), start=start, end=end, page=page
                    )
                )
            offset += len(run) + len(_BETWEEN_BLOCKS)
    return text, passages


def _runs(blocks: list[Block]) -> Iterator[tuple[str, int]]:
    """Blocks that belong together, joined, with their size."""
    texts = [block.text for block in blocks]
    sizes = [_size(text) for text in texts]
    first = words = 0
    for n, block in enumerate(blocks):
        leads_on = sizes[n] <= _MOST_HEADING_WORDS and block.text[-1] not in ".。"
        needed = sum(sizes[n : n + 2]) if leads_on else sizes[n]
        full = words >= _FEWEST_WORDS and words + needed > MOST_WORDS
        if full or (block.heading and words >= _FEWEST_IN_SECTION and not blocks[n - 1].heading):
            yield _BETWEEN_BLOCKS.join(texts[first:n]), words
            first, words = n, 0
        words += sizes[n]
    yield _BETWEEN_BLOCKS.join(texts[first:]), words


def _windows(text: str) -> Iterator[Span]:
    held: list[Span] = []
    words = last_size = 0
    for span, size in _sentences(text):
        if held and words + size > MOST_WORDS:
            yield Span(held[0].start, held[-1].end)
            shared = len(held) > 1 and last_size <= min(_MOST_OVERLAP_WORDS, MOST_WORDS - size)
            held, words = (held[-1:], last_size) if shared else ([], 0)
        held.append(span)
        words, last_size = words + size, size
    if held:
        yield Span(held[0].start, held[-1].end)


def _sentences(text: str) -> Iterator[tuple[Span, int]]:
    """Each with its size. One that is longer than a passage comes in fragments."""
    for span in sentence_spans(text):
        if (size := _size(span.of(text))) <= MOST_WORDS:
            yield span, size
        else:
            for fragment in _FRAGMENT.finditer(text, *span):
                yield Span(*fragment.span()), _size(fragment[0])


def _size(text: str) -> int:
    """In words, with a very long one counting as several."""
    return max(count_words(text), len(text) // _CHARACTERS_PER_WORD)
