"""Combining what several searches found."""

from collections.abc import Iterable

from ibid.text.words import count_words
from ibid.v1.evidence_pb2 import Evidence, Passage


def place(passage: Passage) -> tuple[str, int]:
    return passage.snapshot_id, passage.start


def words_in(passages: Iterable[Passage]) -> int:
    return sum(count_words(passage.text) for passage in passages)


def merged(parts: Iterable[Evidence]) -> Evidence:
    """Each thing once, and each passage at its best score."""
    whole = Evidence()
    for part in parts:
        whole.MergeFrom(part)
    passages = {place(p): p for p in sorted(whole.passages, key=lambda p: p.score)}
    scores = {passage.snapshot_id: 0.0 for passage in whole.passages}
    for passage in passages.values():
        scores[passage.snapshot_id] = max(scores[passage.snapshot_id], passage.score)
    sources = {source.snapshot_id: source for source in reversed(whole.sources)}
    for snapshot, source in sources.items():
        source.score = scores.get(snapshot, 0)
    return Evidence(
        passages=sorted(passages.values(), key=lambda p: -p.score),
        sources=reversed(sources.values()),
        searches={(s.query, s.backend, s.outcome): s for s in whole.searches}.values(),
        unopened={entry.name: entry for entry in whole.unopened}.values(),
        images={image.url: image for image in whole.images}.values(),
        passages_ranked=whole.passages_ranked,
    )
