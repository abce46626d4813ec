"""Cutting a text into the passages that are ranked, quoted and cited."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ibid.text.sentences import Span, sentence_spans
from ibid.text.snapshots import snapshot_id
from ibid.text.words import count_words
from ibid.v1.evidence_pb2 import Passage

MOST_WORDS = 150
# A passage shorter than this, such as a heading, takes in the start of the next block.
_FEWEST_WORDS = 40
_MOST_OVERLAP_WORDS = 50
_CHARACTERS_PER_WORD = 10
_BETWEEN_BLOCKS = "\n\n"
# Ends at a space if it can, and is short enough for a passage in any script.
_FRAGMENT = re.compile(rf"\S.{{0,{2 * MOST_WORDS - 2}}}(?<=\S)(?!\S)|\S{{1,{2 * MOST_WORDS}}}")


class _Piece(NamedTuple):
    """Text that is kept in one passage."""

    start: int
    end: int
    page: int
    words: int


def cut(blocks: Iterable[tuple[str, int]]) -> tuple[str, list[Passage]]:
    """Joins (text, page) blocks into a snapshot's text, and covers it with passages.

    A passage is whole sentences from one page. Where a block is divided, neighbours share a
    sentence.
    """
    cleaned = ((text.replace("\0", "").strip(), page) for text, page in blocks)
    kept = [(text, page) for text, page in cleaned if text]
    text = _BETWEEN_BLOCKS.join(block for block, _ in kept)
    snapshot = snapshot_id(text)
    return text, [
        Passage(snapshot_id=snapshot, text=text[start:end], start=start, end=end, page=page)
        for start, end, page in _pack(kept)
    ]


def _pack(blocks: list[tuple[str, int]]) -> Iterator[tuple[int, int, int]]:
    first = last = None
    words = offset = 0
    for block, page in blocks:
        block_words = _size(block)
        fits = words + block_words <= MOST_WORDS
        if first and last and (page != last.page or (not fits and words >= _FEWEST_WORDS)):
            yield first.start, last.end, last.page
            first, words = None, 0
        whole = words + block_words <= MOST_WORDS
        for span in [Span(0, len(block))] if whole else _sentences(block):
            size = block_words if whole else _size(span.of(block))
            piece = _Piece(offset + span.start, offset + span.end, page, size)
            if first and last and words + size > MOST_WORDS:
                yield first.start, last.end, page
                shared = last != first and last.words <= min(_MOST_OVERLAP_WORDS, MOST_WORDS - size)
                first, words = (last, last.words) if shared else (None, 0)
            first, last, words = first or piece, piece, words + size
        offset += len(block) + len(_BETWEEN_BLOCKS)
    if first and last:
        yield first.start, last.end, last.page


def _sentences(block: str) -> Iterator[Span]:
    """One that is longer than a passage comes in fragments."""
    for span in sentence_spans(block):
        if _size(span.of(block)) <= MOST_WORDS:
            yield span
        else:
            yield from (Span(*found.span()) for found in _FRAGMENT.finditer(block, *span))


def _size(text: str) -> int:
    """In words, with a very long one counting as several."""
    return max(count_words(text), len(text) // _CHARACTERS_PER_WORD)
