import random

import pytest
from markdown_it import MarkdownIt

from ibid.report.markdown import escape, report_markdown
from ibid.v1.report_pb2 import Report

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize("seed", range(60))
def test_any_text_stays_text(seed):
    atoms = [
        *"\\`*_[]()<>|~#!+-=&;:. a1",
        "![x](http://a.invalid)",
        "<img src=x>",
        "&amp;",
        "1. ",
        "\n\n",
    ]
    text = "".join(random.Random(seed).choices(atoms, k=12)) + "z"

    opening, inline, _ = READER.parse(escape(text))

    assert opening.type == "paragraph_open"
    assert {token.type for token in inline.children} == {"text"}
    assert "".join(token.content for token in inline.children) == " ".join(text.split())


def test_a_report_shows_its_tally_marks_pages_and_only_the_sources_it_cites():
    cited = [{"source": 2, "page": 7}]
    row = {"section": "s", "form": "TABLE_ROW", "block": 1, "columns": ["Year", "Tons"]}
    report = Report(
        title="Coal",
        sections=[{"id": "s", "heading": "Output"}],
        claims=[
            {"section": "s", "text": "It rose.", "verdict": "SUPPORTED", "citations": cited},
            {"section": "s", "text": "Overall, good.", "verdict": "ANALYSIS"},
            row | {"cells": ["1800", "9|10"], "verdict": "UNCERTAIN", "citations": cited},
        ],
        sources=[
            {"number": 1, "title": "Unused"},
            {"number": 2, "title": "Mines", "file_name": "m.pdf"},
        ],
        gaps=["Nothing on Wales."],
    )

    assert report_markdown(report).split("\n\n") == [
        "# Coal",
        "*3 sentences: 1 supported by the cited passage, 1 marked uncertain, "
        "1 marked as the writer's analysis.*",
        "## Output",
        "It rose. [2, p. 7] Overall, good. *(analysis)*",
        "| Year | Tons | Source |\n| --- | --- | --- |\n"
        "| 1800 | 9\\|10 | [2, p. 7] *(uncertain)* |",
        "## Limitations",
        "- Nothing on Wales.",
        "## Sources",
        "- [2] Mines (m.pdf, p. 7)\n",
    ]
