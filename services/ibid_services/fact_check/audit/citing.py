"""A document's sentences, each with the addresses that it cites.

Inline links, footnotes and numbered reference lists all become marks like `[3]`, which number the
document's addresses in order of first use, and which the sentence splitter keeps in place.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ibid.text.sentences import sentences
from ibid.v1.file_parse_pb2 import Block
from ibid_services.fact_check.audit.footnotes import with_footnote_marks

_LABEL = r"\^[^\]\s]{1,40}|\d{1,3}"
_MARK = re.compile(
    r"\[(\^[^\]\s]{1,40}|\d{1,3}(?:\s*[,;–-]\s*\d{1,3})*)(?:, pp?\. [\d–-]+)?\]|([⁰¹²³⁴-⁹]{1,3})"
)
_ENTRY = re.compile(rf"(?:\[({_LABEL})\]:?|(\d{{1,3}})[.)](?=\s))\s*")
_NEXT_ENTRY = re.compile(rf"\s(?=\[(?:{_LABEL})\]:?\s)")
_REFERENCES = re.compile(
    r"[\W\d]*(?:references|sources|bibliography|citations|works cited|(?:foot|end)?notes"
    r"|quellen|literatur|références|referencias|fuentes|источники|参考文献)\W*",
    re.IGNORECASE,
)
_OWN_MARK = re.compile(r"\s*\[(\d+)\]")
_NAMES_A_SOURCE = re.compile(r"(?:https?://|www\.)\S+|\W*(?:\^?\d+|source|link|ref)\W*", re.I)
_LIST_NUMBER = re.compile(r"(?:\d{1,3}[.)]|[-•*])\s+")
_COLUMN = re.compile(r"(?:^|; )([^:;]{1,60}):(?= |;|$)")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_DANGLING = 0  # the mark of a reference that has no address


@dataclass(frozen=True)
class Cited:
    text: str
    heading: str
    block: int
    # Numbers of the document's addresses, from 1.
    sources: list[int]
    # Whether it cites something for which the document gives no address.
    dangling: bool
    # For a table row: its cells by column.
    cells: dict[str, str] = field(default_factory=dict)


class Document:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._numbers: dict[str, int] = {}
        self._references: dict[str, str] = {}
        body = list(self._without_references(with_footnote_marks(blocks)))
        self.title = body[0].text if body and body[0].heading else ""
        self.sentences: list[Cited] = []
        heading = ""
        for number, block in enumerate(body):
            if block.heading:
                heading = block.text if number else ""
            elif not block.text.startswith("```"):
                self.sentences += _cut(self._marked(block), heading, number)

    @property
    def addresses(self) -> list[str]:
        return list(self._numbers)

    def _without_references(self, blocks: Iterable[Block]) -> Iterator[Block]:
        in_list, count = False, 0
        for block in blocks:
            entry = _ENTRY.match(block.text)
            if _REFERENCES.fullmatch(block.text):
                in_list, count = True, 0
            elif entry and not block.heading and (in_list or entry[1]):
                self._note(block)
            elif in_list and not block.heading:  # a list whose numbers were only in its styling
                count += 1
                self._references.setdefault(str(count), block.links[0].url if block.links else "")
            else:
                in_list = False
                yield block

    def _note(self, block: Block) -> None:
        """Entries on consecutive lines arrive as one block."""
        links = list(block.links)
        for text in _NEXT_ENTRY.split(block.text):
            link = next((link for link in links if link.text in text or link.url in text), None)
            if link:
                links.remove(link)
            if entry := _ENTRY.match(text):
                self._references[entry[1] or entry[2]] = link.url if link else ""

    def _marked(self, block: Block) -> str:
        parts, rest = [], block.text
        for link in block.links:
            words = f"[{link.text}]" if f"[{link.text}]" in rest else link.text
            before, found, after = rest.partition(words or "\0")
            if not found:  # its words were lost in reading, so it counts for the last sentence
                before, after = rest, ""
            cites_only = _NAMES_A_SOURCE.fullmatch(found) or re.search(r"\((?:see )?$", before)
            kept = "" if cites_only else found
            parts += [_MARK.sub(self._resolved, before), kept, self._mark(link.url)]
            rest = after
        return "".join([*parts, _MARK.sub(self._resolved, rest)])

    def _resolved(self, mark: re.Match[str]) -> str:
        if mark[2]:  # after a letter or digit it may well be a power: m², 10³
            label = mark[2].translate(_SUPERSCRIPTS)
            is_note = not mark.string[: mark.start()][-1:].isalnum()
            url = self._references.get(label) or self._references.get(f"^{label}")
            return self._mark(url) if url and is_note else mark[0]
        labels = [mark[1]] if mark[1].startswith("^") else _numbers(mark[1])
        return "".join(self._mark(self._references.get(label, "")) for label in labels)

    def _mark(self, url: str) -> str:
        page = url.partition("#")[0]
        return f"[{self._numbers.setdefault(page, len(self._numbers) + 1) if page else _DANGLING}]"


def _numbers(listed: str) -> Iterator[str]:
    for first, last in re.findall(r"(\d+)(?:\s*[–-]\s*(\d+))?", listed):
        yield from map(str, range(int(first), min(int(last or first), int(first) + 20) + 1))


def _cut(marked: str, heading: str, block: int) -> Iterator[Cited]:
    row = _cells(_plain(marked))
    for sentence in [marked] if row else sentences(_marks_out_of_brackets(marked)):
        text = _plain(sentence)
        if opening := _LIST_NUMBER.match(text):
            text = text[opening.end() :]
        numbers = list(dict.fromkeys(map(int, _OWN_MARK.findall(sentence))))
        if re.search(r"[^\W\d]", text) and (row or not text.endswith((":", "?"))):
            sources = [number for number in numbers if number != _DANGLING]
            yield Cited(text, heading, block, sources, _DANGLING in numbers, row)


def _cells(text: str) -> dict[str, str]:
    """A table row reads `Column: cell; Column: cell`. A cell that held only a citation is gone."""
    before, *labelled = _COLUMN.split(text)
    if before or len(labelled) < 4:
        return {}
    cells = zip(labelled[::2], map(str.strip, labelled[1::2]), strict=True)
    return {column: cell for column, cell in cells if cell}


def _marks_out_of_brackets(marked: str) -> str:
    """ "Stop. ([1]) Next" would otherwise give the mark to the next sentence."""
    return re.sub(
        r"\((?:see |sources?: ?)?((?:\[\d+\][\s,;]*)+)\)", _only_marks, marked, flags=re.I
    )


def _only_marks(bracket: re.Match[str]) -> str:
    return "".join(re.findall(r"\[\d+\]", bracket[1]))


def _plain(marked: str) -> str:
    return " ".join(_OWN_MARK.sub("", _marks_out_of_brackets(marked)).split())
