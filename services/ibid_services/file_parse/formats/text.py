"""Files of text: which kind each is. The name settles only what the contents leave open."""

import re
from pathlib import PurePath

from ibid.text.decoding import decode
from ibid_services.file_parse.document import Document, Job
from ibid_services.file_parse.formats import delimited, plain, records, unsupported

_SAMPLE_CHARACTERS = 50_000
_BINARY = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_PAGE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype html|html|head|body)\b", re.I | re.S
)
_XML = re.compile(r"<\?xml|<[^<>]*\bxmlns=")
_TAG = re.compile(r"<(?:p|div|table|h[1-6]|ul|br|span|a|meta)\b[^<>]*>", re.I)
_MARKDOWN = re.compile(r"^#{1,6} \S.*\n\n|^```|\]\(https?://|\*\*\w[^*\n]*\*\*", re.M)
_PROSE_NAMES = {"", ".txt", ".text", ".pdf", ".doc", ".docx", ".html", ".htm"}


def read(data: bytes, job: Job) -> Document:
    text = re.sub(r"\r{1,3}\n|\r", "\n", decode(data)).rstrip("\0\x1a")
    sample, suffix = text[:_SAMPLE_CHARACTERS], PurePath(job.name).suffix.lower()
    if len(_BINARY.findall(sample)) > max(2, len(sample) / 50):
        raise job.damaged() if suffix in (".pdf", ".docx", ".xlsx", ".pptx") else unsupported(job)
    text = text.replace("\0", "")  # fixed-width exports pad with it
    markdown = suffix in (".md", ".markdown", ".mdx")
    # Read as HTML, XML's fields would run together, so it is left as it was written.
    opens_with_tag = sample.lstrip().startswith("<") and not _XML.match(sample.lstrip())
    tagged = suffix in (".html", ".htm") or (opens_with_tag and not markdown)
    if _PAGE.match(sample) or (tagged and _TAG.search(sample)):
        from ibid_services.file_parse.formats.html import read_html

        return read_html(text)
    if document := records.read_json(text):
        return document
    if separator := delimited.separator(sample, expected=suffix in (".csv", ".tsv", ".tab")):
        return delimited.read_delimited(text, separator)
    if markdown or (suffix in _PROSE_NAMES and _MARKDOWN.search(sample)):
        from ibid_services.file_parse.formats.markdown import read_markdown

        return read_markdown(text)
    return Document(plain.paragraphs(text))
