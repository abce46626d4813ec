"""DOC, PPT and PPTX, read by way of the HTML that office-oxide makes of them."""

import re
from collections.abc import Iterator

import office_oxide
from lxml import etree

from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import Document, Job, iso_date
from ibid_services.file_parse.formats import kind_of
from ibid_services.file_parse.formats.html import Element, html_blocks, parse_html

_LOCKED = re.compile("encrypt|password", re.I)


def read(data: bytes, job: Job) -> Document:
    kind = kind_of(data, job)
    try:
        with office_oxide.Document.from_bytes(data, kind) as file:  # type: ignore[arg-type]
            page, about = parse_html(file.to_html()), file.to_ir()["metadata"]
    except office_oxide.OfficeOxideError as error:
        raise job.locked() if _LOCKED.search(str(error)) else job.damaged() from None
    blocks = html_blocks(page) if kind == "doc" else _slides(page)
    return Document(blocks, about.get("title", ""), iso_date(about.get("modified", "")))


def _slides(page: Element) -> Iterator[Block]:
    """A rule stands between one slide and the next."""
    slides = [etree.Element("div")]
    for element in page.findall("body/*"):
        if element.tag == "hr":
            slides.append(etree.Element("div"))
        else:
            slides[-1].append(element)
    for number, slide in enumerate(slides, 1):
        yield from html_blocks(slide, number)
