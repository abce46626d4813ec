"""Prose and search queries made from a prompt."""

import itertools
import math
from collections.abc import Iterator

from .fabricate import Fabrication, Fabricator
from .prompt import Line, Prompt
from .text import content_words, terms

SENTENCES_PER_PARAGRAPH = 4
_FACETS = ("", "history", "causes", "effects", "evidence", "examples", "criticism", "overview")


class Writer:
    """Writes the pieces of one reply, repeating a sentence only when it has run out."""

    def __init__(
        self, prompt: Prompt, fabricator: Fabricator | None, marker_before_stop: bool
    ) -> None:
        self.prompt = prompt
        self.fabrications: list[Fabrication] = []
        self.sound_sentences: list[str] = []
        self._fabricator = fabricator
        self._marker_before_stop = marker_before_stop
        self._lines = itertools.cycle(_most_relevant_first(prompt))
        self._queries = _queries(prompt)

    def query(self) -> str:
        return next(self._queries)

    def line(self) -> Line:
        line = next(self._lines)
        if self._fabricator and (fabrication := self._fabricator.corrupt(line)):
            self.fabrications.append(fabrication)
            return Line(fabrication.sentence, fabrication.cited)
        self.sound_sentences.append(line.sentence)
        return line

    def prose(self, words: int) -> str:
        written = []
        while words > 0:
            line = self.line()
            words -= len(line.sentence.split())
            written.append(self._cite(line))
        step = SENTENCES_PER_PARAGRAPH
        return "\n\n".join(" ".join(written[i : i + step]) for i in range(0, len(written), step))

    def _cite(self, line: Line) -> str:
        if line.source is None:
            return line.sentence
        if self._marker_before_stop and line.sentence[-1] in ".!?":
            return f"{line.sentence[:-1]} [{line.source}]{line.sentence[-1]}"
        return f"{line.sentence} [{line.source}]"


def _most_relevant_first(prompt: Prompt) -> list[Line]:
    question, focus = set(terms(prompt.question)), set(terms(prompt.focus))

    def relevance(line: Line) -> int:
        have = set(terms(line.sentence))
        return len(have & question) + 2 * len(have & focus)

    by_sentence = {line.sentence: line for line in reversed(prompt.lines)}
    in_order = list(by_sentence.values())[::-1]
    return sorted(in_order, key=relevance, reverse=True)


def _queries(prompt: Prompt) -> Iterator[str]:
    """Windows over the question's content words, skipping any that the prompt lists already."""
    words = list(dict.fromkeys(content_words(f"{prompt.focus} {prompt.question}"))) or ["research"]
    count = len(words)
    width = min(count, 8, max(3, math.ceil(count / 2)))
    stride = next(s for s in itertools.count(max(1, count // 4)) if math.gcd(s, count) == 1)
    elsewhere = prompt.text.replace(prompt.question, "")
    for facet in itertools.chain(_FACETS, map(str, itertools.count(1))):
        for i in range(count if width < count else 1):
            window = [words[(i * stride + j) % count] for j in range(width)]
            query = " ".join([*window, facet]).strip()
            if query not in elsewhere:
                yield query
