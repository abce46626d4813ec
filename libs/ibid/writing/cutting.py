"""Cutting a writer's Markdown into the units that are checked: sentences, items and rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ibid.text.sentences import CITATION_MARK, sentences
from ibid.v1.report_pb2 import Claim, Code

_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([^\s`]*)")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+")
_HEADING = re.compile(r"\s*(?:#{1,6}\s.*|\*\*[^*.!?。]+\*\*:?|[-*_=]{3,})\s*")
_REFERENCES = re.compile(
    r"\W*(?:sources|references|bibliography|citations)(?:\W*|:.*)", re.IGNORECASE
)
_SOURCE_IN_WORDS = re.compile(
    r"(?:,? as \w+ (?:in|by)|,? according to) Source (\d+)(?=[.,])| ?[(\[]Source (\d+)[)\]]"
)
_TABLE_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:https?://|www\.|#)[^)\s]*\)")
# Small models echo the tags of a prompt, or make up their own.
_WRAPPER = re.compile(r"^(?:\s*</?[a-z_]{1,20}>)+|(?:</[a-z_]{1,20}>\s*)+$")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|__|`)(?=\S)(.{1,300}?)(?<=\S)\1(?![\w*])")


@dataclass(frozen=True)
class Unit:
    text: str
    cited: list[int]  # passage numbers as the writer gave them, from 1
    block: int
    form: "Claim.Form.ValueType" = Claim.FORM_UNSPECIFIED
    cells: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)


class Cutter:
    """Takes pieces of text that each end where a sentence or a line does."""

    def __init__(self, after: Claim | None = None) -> None:
        """`after` is the last unit of an earlier try, which this text goes on from."""
        self._after = after
        self._block, self._form = after.block if after else -1, Claim.FORM_UNSPECIFIED
        self._at_line_start, self._in_block, self._in_references = True, False, False
        self._columns: list[str] = []
        self._fence, self._code = "", Code()
        self._held = ""

    def feed(self, text: str) -> Iterator[Unit | Code]:
        *lines, rest = (self._held + text).split("\n")
        self._held = ""
        for line in lines:
            yield from self._take(line.rstrip("\r"))
            self._at_line_start = True
        if self._fence or (self._at_line_start and rest.lstrip().startswith(("|", "#", "`", "~"))):
            self._held = rest  # these mean something only as whole lines
        elif rest.strip():
            yield from self._take(rest)
            self._at_line_start = False

    def close(self) -> Iterator[Unit | Code]:
        yield from self.feed("\n")
        if self._fence:
            yield from self._in_code(self._fence)

    def _take(self, line: str) -> Iterator[Unit | Code]:
        if self._fence:
            yield from self._in_code(line)
        elif self._in_references:
            return
        elif not self._at_line_start:
            yield from self._prose(line)
        elif fence := _FENCE.match(line):
            self._fence, self._code, self._in_block = fence[1], Code(language=fence[2]), False
        elif _REFERENCES.fullmatch(line):
            self._in_references = True
        elif not line.strip() or _HEADING.fullmatch(line):
            self._in_block = False
        elif line.lstrip().startswith("|"):
            yield from self._row(line)
        elif bullet := _BULLET.match(line):
            self._open(Claim.BULLET)
            yield from self._prose(line[bullet.end() :])
        else:
            if not self._in_block or self._form != Claim.FORM_UNSPECIFIED:
                self._open(Claim.FORM_UNSPECIFIED)
            yield from self._prose(line.lstrip("> "))

    def _open(self, form: "Claim.Form.ValueType") -> None:
        self._block, self._form, self._in_block = self._block + 1, form, True

    def _in_code(self, line: str) -> Iterator[Code]:
        if not line.strip().startswith(self._fence):
            self._code.text += f"{line}\n"
            return
        self._fence, self._code.text = "", self._code.text.rstrip()
        if self._code.text:
            yield self._code

    def _prose(self, text: str) -> Iterator[Unit]:
        text = _SOURCE_IN_WORDS.sub(r" [\1\2]", _WRAPPER.sub("", text))
        for sentence in sentences(_LINK.sub(_unlinked, text)):
            # A line that only announces a list or table says nothing that could be checked.
            if re.search(r"\w", plain := _plain(sentence)) and not plain.endswith((":", "：")):
                yield Unit(plain, _cited(sentence), self._block, self._form)

    def _row(self, line: str) -> Iterator[Unit]:
        if _TABLE_RULE.fullmatch(line):
            return
        line = _LINK.sub(_unlinked, line)
        raw = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
        cells = [_plain(cell.replace("\\|", "|")) for cell in raw]
        if self._after and self._after.columns and self._after.block == self._block:
            self._form, self._in_block = Claim.TABLE_ROW, True
            self._columns, self._after = list(self._after.columns), None
            if cells[: len(self._columns)] == self._columns:
                return
        if not self._in_block or self._form != Claim.TABLE_ROW:
            self._open(Claim.TABLE_ROW)
            self._columns = cells[:-1] if re.fullmatch(r"(?i)sources?|", cells[-1]) else cells
            return
        width = len(self._columns)
        cells = (cells + [""] * width)[:width]
        if any(cells):
            text = " | ".join(cells)
            yield Unit(text, _cited(line), self._block, self._form, cells, self._columns)


def _unlinked(link: re.Match[str]) -> str:
    return f"[{link[1]}]" if link[1].isdigit() else link[1]


def _plain(text: str) -> str:
    return " ".join(_EMPHASIS.sub(r"\2", CITATION_MARK.sub("", text)).replace("**", "").split())


def _cited(text: str) -> list[int]:
    numbers: list[int] = []
    for mark in CITATION_MARK.finditer(text):
        for first, last in re.findall(r"(\d+)(?:\s*[–-]\s*(\d+))?", mark[1]):
            numbers += range(int(first), min(int(last or first), int(first) + 9) + 1)
    return list(dict.fromkeys(numbers))
