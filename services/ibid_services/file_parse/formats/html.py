"""HTML, read whole. Markdown and some Office formats pass through it too."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from ibid.text.rows import span
from ibid.text.superscripts import raised
from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import Document, iso_date, visible
from ibid_services.file_parse.formats.plain import paragraphs
from ibid_services.file_parse.inline import Runs
from ibid_services.file_parse.tables import Cell, table

Element: TypeAlias = etree._Element

_UNSEEN = {
    "title",
    "script",
    "style",
    "template",
    "svg",
    "select",
    "del",
    "s",
    "strike",
    "rt",
    "rp",
    "annotation",
}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd"),
    *("details", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header"),
    *("hr", "legend", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "td"),
    *("th", "tr", "ul"),
}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.I)
_DATES = "//meta[@property='article:published_time' or @name='date']/@content"
# A browser shows what follows these, and libxml2 drops it.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.I)
_FORMULA = {
    "mfrac": "({})/({})",
    "msup": "{}^({})",
    "mroot": "({})^(1/{})",
    "msubsup": "{}_{}^({})",
}
_WIDEST_SPAN, _DEEPEST_SPAN = 100, 65534


def read_html(text: str) -> Document:
    page = parse_html(text)
    published = iso_date(page.xpath(f"string({_DATES})"))
    return Document(html_blocks(page), page.findtext("head/title", ""), published)


def parse_html(text: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    text = _EARLY_END.sub("", text)
    page = etree.fromstring(text.encode(errors="replace"), parser) if text.strip() else None
    return etree.Element("html") if page is None else page


def html_blocks(element: Element, page: int = 0, *, fenced: bool = False) -> Iterator[Block]:
    """With `fenced`, code keeps its Markdown fences, so that it can be told from prose."""
    return _Walk(page, fenced).block(element)


class _Walk:
    def __init__(self, page: int, fenced: bool) -> None:
        self._page, self._fenced, self._runs = page, fenced, Runs()

    def block(self, element: Element) -> Iterator[Block]:
        yield from self._runs.flush(self._page)
        if element.tag == "ol":
            _number_items(element)
        if element.tag == "pre":
            yield from self._preformatted(element)
        elif element.tag == "table" and element.find(".//table") is None:
            yield from self._table(element)
        else:
            for block in (*self._contents(element), *self._runs.flush(self._page)):
                block.heading |= element.tag in _HEADINGS
                yield block

    def _contents(self, element: Element) -> Iterator[Block]:
        self._runs.parts.append(element.text or "")
        for child in element:
            if _is_shown(child):
                yield from self.block(child) if child.tag in _BLOCKS else self._inline(child)
            self._runs.parts.append(child.tail or "")

    def _inline(self, element: Element) -> Iterator[Block]:
        runs, start = self._runs, len(self._runs.parts)
        if element.tag == "math":
            runs.parts.append(element.get("alttext") or _formula(element))
            return
        if element.tag == "br":
            after = (element.tail or "").lstrip()
            if after[:1].islower():
                runs.parts.append(" ")
            else:
                yield from runs.flush(self._page)
        yield from self._contents(element)
        if element.tag == "a":
            runs.link(start, element.get("href", "").strip())
        elif element.tag == "sup":
            runs.parts[start:] = [raised("".join(runs.parts[start:]))]

    def _preformatted(self, element: Element) -> Iterator[Block]:
        text = visible("".join(element.itertext())).strip("\n")
        if (code := element.find("code")) is None:
            yield from paragraphs(text, self._page)
        elif text.strip():
            language = code.get("class", "").removeprefix("language-")
            yield Block(
                text=f"```{language}\n{text}\n```" if self._fenced else text, page=self._page
            )

    def _table(self, element: Element) -> Iterator[Block]:
        for caption in element.iterfind("caption"):
            yield from self.block(caption)
        rows = [
            [self._cell(cell) for cell in row.iter("td", "th")]
            for row in element.iter("tr")
            if _is_shown(row)
        ]
        yield from table(rows, self._page) if any(rows) else self._contents(element)

    def _cell(self, cell: Element) -> Cell:
        return Cell(
            list(self.block(cell)),
            columns=span(cell.get("colspan"), _WIDEST_SPAN),
            rows=span(cell.get("rowspan"), _DEEPEST_SPAN),
            header=cell.tag == "th" or bool(cell.xpath(".//b | .//strong | ancestor::thead")),
        )


def _formula(element: Element) -> str:
    """MathML on one line."""
    parts = [_formula(child) for child in element if _is_shown(child)]
    if (form := _FORMULA.get(str(element.tag))) and form.count("{}") == len(parts):
        return form.format(*parts)
    text = (element.text or "").strip() + "".join(parts)
    return f"√({text})" if element.tag == "msqrt" else text


def _number_items(ordered_list: Element) -> None:
    """A text may cite its references by these numbers."""
    start = ordered_list.get("start", "")
    number = int(start) if start.isdecimal() else 1
    for item in ordered_list.iterfind("li"):
        number = int(value) if (value := item.get("value", "")).isdecimal() else number
        opens_with_block = len(item) and item[0].tag == "p" and not (item.text or "").strip()
        first = item[0] if opens_with_block else item
        first.text = f"{number}. {first.text or ''}"
        number += 1


def _is_shown(element: Element) -> bool:
    return (
        isinstance(element.tag, str)
        and element.tag not in _UNSEEN
        and element.get("hidden") is None
        and not _HIDDEN.search(element.get("style", ""))
    )
