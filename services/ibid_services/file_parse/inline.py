"""Gathering runs of text, and their links, into a block."""

import re
from collections.abc import Iterator

from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import tidy

_ADDRESS = re.compile(r"https?://(?:[^\s<>\"()\[\]]|\([^\s<>()]*\))+(?<![.,;:!?'”’。，])")
_NOTE_NUMBER = re.compile(r"\^?(\d{1,3})")
_LONGEST_ADDRESS = 4096


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://")) and len(url) <= _LONGEST_ADDRESS


def paragraph(text: str, page: int = 0, *, heading: bool = False) -> Block:
    """A block of tidy text, in which an address that is written out counts as a link."""
    text = tidy(text)
    found = filter(is_web_address, _ADDRESS.findall(text)) if "://" in text else ()
    links = [Block.Link(text=url, url=url) for url in found]
    return Block(text=text, page=page, heading=heading, links=links)


class Runs:
    """The paragraph that is being read."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self._links: list[Block.Link] = []

    def link(self, start: int, url: str) -> None:
        """Makes a link of the parts from `start` on."""
        text = tidy("".join(self.parts[start:]))
        if not text or not is_web_address(url):
            return
        before = "".join(self.parts[max(0, start - 2) : start])
        if (note := _NOTE_NUMBER.fullmatch(text)) and not before.endswith("["):
            text = f"[{note[1]}]"  # a citation mark, which must not run into a number before it
            self.parts[start:] = [text]
        self._links.append(Block.Link(text=text, url=tidy(url)))

    def flush(self, page: int = 0, *, heading: bool = False) -> Iterator[Block]:
        block = paragraph("".join(self.parts), page, heading=heading)
        linked = {link.url for link in self._links}
        links = [*self._links, *(link for link in block.links if link.url not in linked)]
        self.parts, self._links = [], []
        if block.text:
            yield Block(text=block.text, page=page, heading=heading, links=links)
