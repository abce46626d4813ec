"""A report as an A4 PDF, set by Typst. The template gets it as JSON, so none of it is markup."""

import json
import re
import unicodedata
from dataclasses import asdict
from functools import cache
from pathlib import Path

import typst

from ibid.errors import WrongState
from ibid.v1.run_pb2 import Run
from ibid_services.synthesis.exports.outline import outline_of

_TEMPLATE = Path(__file__).parent / "templates" / "report.typ"
_EAST_ASIAN = ("CJK", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH", "HIRAGANA", "KATAKANA", "HANGUL")
_NO_GLYPH = re.compile(r'the text [`"]+(.+?)[`"]+ could not be displayed')


def as_pdf(run: Run) -> bytes:
    inputs = {"report": json.dumps(asdict(outline_of(run)), ensure_ascii=False)}
    compiler = typst.Compiler(_TEMPLATE, font_paths=_fonts(), sys_inputs=inputs)
    try:
        # PDF/A forbids the box that stands for a missing glyph, so Typst fails instead.
        pdf = compiler.compile(format="pdf", pdf_standards="a-2b")
    except typst.TypstError as error:
        if not (missing := _NO_GLYPH.search(error.diagnostic)):
            raise
        _fonts.cache_clear()  # so that the next attempt sees what has been installed
        raise _no_font(missing[1]) from None
    assert isinstance(pdf, bytes)
    return pdf


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts()


def _no_font(text: str) -> WrongState:
    package = "fonts-noto-core"
    if unicodedata.category(text[0]) == "So":
        package = "fonts-noto-color-emoji"
    elif unicodedata.name(text[0], "").startswith(_EAST_ASIAN):
        package = "fonts-noto-cjk"
    return WrongState(
        f"No font where Ibid runs can draw “{text}”, which the report holds.",
        f"Install one (on Debian or Ubuntu, `apt install {package}`), or export HTML or DOCX.",
    )
