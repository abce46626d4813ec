"""A page as it was read, and as it is ranked."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ibid.text.passages import cut
from ibid.text.terms import terms
from ibid.v1.evidence_pb2 import Passage, Source
from ibid.v1.library_pb2 import Snapshot
from ibid_services.retrieval.backends.base import Hit
from ibid_services.retrieval.boilerplate import is_reference_list
from ibid_services.retrieval.extraction import Article
from ibid_services.retrieval.sites import SCHOLARLY, domain_of, quality_of

_LONGEST_TITLE = 300


@dataclass(frozen=True)
class Fetched:
    """What the cache keeps of a page."""

    url: str
    article: Article
    retrieved: float = field(default_factory=time.time)


class Candidate(NamedTuple):
    passage: Passage
    terms: Counter[str]
    length: int  # in terms


@dataclass(frozen=True, eq=False)
class Document:
    """A page, or those passages of a file that the library offered."""

    source: Source
    candidates: list[Candidate]
    # Empty for a file, whose snapshot the library has already.
    text: str = ""

    @cached_property
    def passages_with(self) -> Counter[str]:
        """How many of its passages have each term."""
        return Counter(chain.from_iterable(candidate.terms for candidate in self.candidates))

    def snapshot(self) -> Snapshot:
        return Snapshot(text=self.text, source=self.source)


def page_document(fetched: Fetched, hit: Hit, language: str) -> Document:
    article = fetched.article
    text, passages = cut(article.blocks)
    source = Source(
        title=" ".join((article.title or hit.title or fetched.url).split())[:_LONGEST_TITLE],
        url=fetched.url,
        domain=domain_of(fetched.url),
        published=article.published or hit.published,
        snapshot_id=passages[0].snapshot_id,
        quality=SCHOLARLY if hit.scholarly or article.scholarly else quality_of(fetched.url),
    )
    source.retrieved.FromSeconds(int(fetched.retrieved))
    prose = (passage for passage in passages if not is_reference_list(passage.text))
    return Document(source, candidates(prose, language), text)


def candidates(passages: Iterable[Passage], language: str) -> list[Candidate]:
    found = ((passage, terms(passage.text, language)) for passage in passages)
    return [Candidate(passage, Counter(own), len(own)) for passage, own in found]
