"""Markdown, read by way of the HTML that it stands for."""

import re
from collections.abc import Sequence

from lxml.html.defs import tags
from markdown_it import MarkdownIt
from markdown_it.token import Token

from ibid_services.file_parse.document import Document, iso_date
from ibid_services.file_parse.formats.html import html_blocks, parse_html

_FRONT_MATTER = re.compile(r"---\n(\w[\w -]*:.*?)\n(?:---|\.\.\.)\n", re.S)
_FIELD = re.compile(r"^(title|date): *[\"']?(.*?)[\"']? *$", re.M | re.I)
_NOTE = re.compile(r"^\[\^([^\]\s]+)\]:", re.M)
_OPENING = re.compile(r"<(?=([A-Za-z][\w-]*))")
_TAGS = {*tags, "main", "picture"}
_TAKE_ALL_UNTIL_CLOSED = {"script", "style", "title", "textarea", "select", "svg", "s", "del"}


def _raw_html(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """`List<String>` and `<name>` are text, though a browser would hide them."""
    html = tokens[index].content
    around = html if tokens[index].block else "".join(t.content for t in tokens[index : index + 50])

    def kept(opening: re.Match[str]) -> str:
        name = opening[1].lower()
        unclosed = name in _TAKE_ALL_UNTIL_CLOSED and f"</{name}" not in around.lower()
        return "<" if name in _TAGS and not unclosed else "&lt;"

    return _OPENING.sub(kept, html)


def _emphasis(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """Between digits an asterisk multiplies, and `2*3*4` must not become 234."""
    before, after = tokens[index - 1].content, tokens[(index + 1) % len(tokens)].content
    between_digits = index and before[-1:].isdigit() and after[:1].isdigit()
    return tokens[index].markup if between_digits else ""


_renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_renderer.add_render_rule("html_inline", _raw_html)
_renderer.add_render_rule("html_block", _raw_html)
_renderer.add_render_rule("em_open", _emphasis)
_renderer.add_render_rule("em_close", _emphasis)


def read_markdown(text: str) -> Document:
    fields = {}
    if front := _FRONT_MATTER.match(text):
        fields = {name.lower(): value for name, value in _FIELD.findall(front[1])}
        text = text[front.end() :]
    # CommonMark has no footnotes: it would run them together, or take one for a link's target.
    page = parse_html(_renderer.render(_NOTE.sub(r"\n\\[^\1]:", text)))
    first = page.find("body/h1")
    title = fields.get("title") or ("" if first is None else "".join(first.itertext()))
    return Document(html_blocks(page, fenced=True), title, iso_date(fields.get("date", "")))
