"""The articles behind the local web."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import text

_BUNDLED = Path(__file__).with_name("articles")
_SENTENCE_END = re.compile(r"[.!?][\"”)]?")
_TAIL = 20


@dataclass
class Article:
    slug: str
    title: str
    text: str

    @cached_property
    def sentences(self) -> list[str]:
        return text.sentences(self.text)

    @cached_property
    def sentence_terms(self) -> list[frozenset[str]]:
        return [frozenset(text.terms(sentence)) for sentence in self.sentences]


class SentenceFinder:
    """Spots known sentences in any text, however that text is laid out."""

    def __init__(self, known: Iterable[str]) -> None:
        self._by_tail: dict[str, list[str]] = {}
        for sentence in known:
            self._by_tail.setdefault(sentence[-_TAIL:], []).append(sentence)

    def find(self, flat: str) -> Iterator[tuple[str, int]]:
        """Each known sentence in single-spaced `flat`, with the offset of its end."""
        for stop in _SENTENCE_END.finditer(flat):
            for end in {stop.start() + 1, stop.end()}:
                for sentence in self._by_tail.get(flat[max(0, end - _TAIL) : end], ()):
                    if flat.endswith(sentence, 0, end):
                        yield sentence, end


class Corpus:
    def __init__(self, articles: list[Article]) -> None:
        self.articles = {article.slug: article for article in articles}
        self.finder = SentenceFinder(s for article in articles for s in article.sentences)

    @classmethod
    def load(cls, paths: list[Path]) -> "Corpus":
        return cls([article for path in paths for article in _read(path)])

    @classmethod
    def bundled(cls) -> "Corpus":
        """Each file is a title, then one paragraph to a line."""
        articles = []
        for path in sorted(_BUNDLED.glob("*.txt")):
            title, *paragraphs = path.read_text(encoding="utf-8").splitlines()
            articles.append(Article(path.stem, title, "\n\n".join(paragraphs)))
        return cls(articles)


def _read(path: Path) -> Iterator[Article]:
    raw = path.read_bytes()
    lines = (gzip.decompress(raw) if path.suffix == ".gz" else raw).splitlines()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            yield Article(re.sub(r"[^\w.-]+", "-", str(row["id"])), row["title"], row["text"])
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path}:{number}: expected {{id, title, text}}") from error
