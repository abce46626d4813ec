"""The article in a web page, without the furniture around it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ibid.text.decoding import decode
from ibid.text.passages import Block
from ibid.text.rows import row_text

_FURNITURE = [
    # trafilatura takes these for text when a page has little else.
    "//nav",
    "//footer",
    # Footnote marks would read as a report's own citations.
    "//sup[contains(@class, 'reference') or contains(@class, 'noprint')]",
    "//span[contains(@class, 'mw-editsection')]",
    "//ol[contains(@class, 'references')]",
]
_TITLES = ("//meta[@name='citation_title']/@content", "//meta[@property='og:title']/@content")
_BLOCK_TAGS = ("p", "head", "list", "item", "quote", "table", "div")
_BREAK = "\0"  # which XML cannot hold


@dataclass(frozen=True)
class Article:
    blocks: list[Block]
    title: str = ""
    published: str = ""
    scholarly: bool = False


def load_extractor() -> None:
    import trafilatura  # noqa: F401


def from_html(data: bytes, url: str) -> Article:
    from htmldate import find_date
    from trafilatura import bare_extraction, load_html

    from ibid_services.retrieval.markup import spell_out

    tree = load_html(decode(data))
    if tree is None:
        return Article([])
    titles = (tree.xpath(f"string({path})").strip() for path in (*_TITLES, "//title", "//h1"))
    title = next(filter(None, titles), "")
    scholarly = bool(tree.xpath("//meta[@name='citation_doi' or @name='citation_journal_title']"))
    # The extensive search guesses, from any year that it sees.
    published = find_date(tree, extensive_search=False, original_date=True, url=url)
    spell_out(tree)
    found: Any = bare_extraction(tree, fast=True, include_comments=False, prune_xpath=_FURNITURE)
    blocks = [block for block in _blocks(found.body) if block.text] if found else []
    return Article(blocks, title, published or "", scholarly)


def from_text(text: str) -> Article:
    """For the text that a search back end sends, which has a paragraph to a line."""
    lines = (_tidy(line) for line in text.splitlines())
    return Article([Block(line) for line in lines if line])


def _blocks(element: Any) -> Iterator[Block]:
    if element.tag == "table":
        yield from _rows(element)
        return
    if element.get("rend") == "pre" or (element.tag == "code" and "\n" in (element.text or "")):
        yield Block("\n".join(element.itertext()).strip())
        return
    run = [element.text or ""]
    for child in element:
        if child.tag in _BLOCK_TAGS or element.tag == "body":
            yield from _lines(run, element)
            yield from _blocks(child)
            run = []
        else:
            run.append(_BREAK if child.tag == "lb" else "".join(child.itertext()))
        run.append(child.tail or "")
    yield from _lines(run, element)


def _lines(run: list[str], element: Any) -> Iterator[Block]:
    for line in "".join(run).split(_BREAK):
        yield Block(_tidy(line), heading=element.tag == "head")


def _rows(table: Any) -> Iterator[Block]:
    """Each row keeps its column names, so that it can be quoted alone."""
    names: list[str] = []
    for row in table.iterchildren("row"):
        cells = [_tidy(" ".join(cell.itertext())) for cell in row]
        if cells and not any(cells[1:]):
            yield from _blocks(row[0])  # a caption, or a table used for layout
        elif row.getnext() is not None and _is_header(row, cells):
            names = cells
        else:
            yield Block(row_text(names, cells))


def _is_header(row: Any, texts: list[str]) -> bool:
    return all(cell.get("role") == "head" for cell, text in zip(row, texts, strict=True) if text)


def _tidy(text: str) -> str:
    return " ".join(text.split())
