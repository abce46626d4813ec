"""What every reader is given, and what it gives back."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

from ibid.errors import TooLarge, UnreadableFile
from ibid.v1.file_parse_pb2 import Block

MEGABYTE = 1 << 20

# Terminal colours, controls, soft hyphens, zero-width spaces, direction marks, private glyphs.
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|"
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\uf8ff\ufeff\ufffe\uffff]"
)
_LIGATURE = re.compile("[\ufb00-\ufdf1\ufe70-\ufefc]+")
_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")


@dataclass(frozen=True)
class Job:
    name: str
    max_megabytes: int
    max_pages: int
    max_seconds: float
    ocr_languages: str

    def allow_pages(self, pages: int) -> None:
        if pages > self.max_pages:
            raise TooLarge(
                f"{self.name} has {pages:,} pages, and the limit is {self.max_pages:,}.",
                "Split it, or raise IBID_FILE_MAX_PAGES.",
            )

    def locked(self) -> UnreadableFile:
        return UnreadableFile(f"{self.name} needs a password.", "Save a copy without one.")

    def damaged(self) -> UnreadableFile:
        return UnreadableFile(
            f"{self.name} is damaged or incomplete.", "Download it again, or save a new copy."
        )


@dataclass
class Document:
    blocks: Iterable[Block]
    title: str = ""
    published: str = ""
    warnings: list[str] = field(default_factory=list)


def visible(text: str) -> str:
    """The characters that a reader sees, with ligatures spelled out."""
    text = _INVISIBLE.sub("", text)
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def tidy(text: str) -> str:
    """One line, with single spaces."""
    return " ".join((text if text.isascii() and text.isprintable() else visible(text)).split())


def iso_date(stamp: str) -> str:
    """The day of an ISO 8601 or PDF time stamp, or nothing."""
    found = _DATE.search(stamp)
    try:
        return date(*map(int, found.groups())).isoformat() if found else ""
    except ValueError:
        return ""
