"""Markdown, read by way of the HTML that it stands for."""

import re

from markdown_it import MarkdownIt

from ibid_services.file_parse.document import Document, iso_date
from ibid_services.file_parse.formats.html import html_blocks, parse_html

_FRONT_MATTER = re.compile(r"---\n(\w[\w -]*:.*?)\n(?:---|\.\.\.)\n", re.S)
_FIELD = re.compile(r"^(title|date): *[\"']?(.*?)[\"']? *$", re.M | re.I)
_NOTE = re.compile(r"^\[\^([^\]\s]+)\]:", re.M)
_renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])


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
