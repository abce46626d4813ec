import csv
import io
import json
import subprocess
import sys
import zipfile

import docx
import pypdf
import pytest
from lxml import etree, html

from ibid.errors import InvalidInput, WrongState
from ibid.text.words import folded
from ibid.v1.report_pb2 import Report
from ibid.v1.run_pb2 import Run
from ibid_services.synthesis.exports import render
from tests.services.file_parse.parsing import texts
from tests.services.synthesis.exports.reports import WORDS, a_run
from tests.stack import running

FORMATS = ["md", "txt", "html", "pdf", "docx", "csv", "json"]
ENGLISH = WORDS["en"]
MARKUP = '<img src="https://pixel.example/a.png"> #panic("x") $x$ *y* ![z](https://pixel.example)'


@pytest.fixture(scope="module")
async def text_of(tmp_path_factory):
    """What a reader of the export sees. Ibid reads its own PDF and DOCX back."""
    async with running(tmp_path_factory.mktemp("home"), ["file_parse"]) as host:

        async def text_of(run, format):
            export = render(run, format)
            if format in ("pdf", "docx", "html"):
                return " ".join(await texts(host, export.file_name, export.content))
            return export.content.decode()

        yield text_of


@pytest.mark.parametrize("format", FORMATS)
async def test_every_format_holds_the_sentences_their_marks_and_their_sources(text_of, format):
    text = folded(await text_of(a_run(), format))
    expected = [ENGLISH[key] for key in ("supported", "uncertain", "analysis")]
    for words in (*expected, "£41 million", "inspection.pdf"):
        assert folded(words) in text
    for mark in ("uncertain", "analysis"):
        assert text.split().count(mark) >= 3  # in the list, the paragraph and the table


@pytest.mark.parametrize("format", ["txt", "html", "pdf", "docx"])
async def test_markup_in_a_report_stays_text(text_of, format):
    run = a_run(
        title=MARKUP, supported=f"{MARKUP}\x00\x0b", quote=MARKUP, cells=[MARKUP], code=MARKUP
    )
    assert MARKUP in await text_of(run, format)


@pytest.mark.parametrize("format", FORMATS)
def test_a_report_with_no_claims_can_be_exported(format):
    report = Report(gaps=["Nothing was found."], markdown="Nothing was found.")
    assert render(Run(question="Why?", report=report), format).content


def test_markdown_is_the_default_and_a_file_is_named_after_the_title():
    export = render(run := a_run(title='../A "title"\r\n: 二'), "")
    assert (export.file_name, export.content.decode()) == ("a-title-二.md", run.report.markdown)


def test_an_unknown_format_or_a_missing_report_is_explained():
    with pytest.raises(InvalidInput, match="md, txt, html, pdf, docx, csv, json"):
        render(a_run(), "odt")
    with pytest.raises(WrongState, match="has no report"):
        render(Run(id="r1", state="FAILED"), "pdf")


@pytest.mark.parametrize("format", ["txt", "html", "pdf", "docx", "csv"])
async def test_a_calculation_shows_its_working(text_of, format):
    run = a_run()
    run.report.claims[0].verdict = "ANALYSIS"
    run.report.claims[0].reason = "Calculated as 18000 * 365."
    assert "18000 * 365" in await text_of(run, format)


def test_json_is_the_run():
    run = json.loads(render(a_run(), "json").content)
    assert (run["state"], run["report"]["follow_ups"]) == ("COMPLETE", [ENGLISH["question"]])


def test_csv_has_a_row_for_each_citation_and_no_formula():
    content = render(a_run(supported="=1+1", quote=" @SUM(A1)"), "csv").content
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [(row["number"], row["source"], row["page"]) for row in rows[:4]] == [
        ("1", "1", ""),
        ("1", "2", "7"),
        ("2", "1", ""),
        ("3", "", ""),
    ]
    assert (rows[0]["claim"], rows[0]["quote"]) == ("'=1+1", "' @SUM(A1)")


def test_html_carries_its_passages_and_loads_nothing():
    run = a_run(supported=MARKUP, url="javascript:alert(1)")
    page = html.fromstring(render(run, "html").content)
    assert page.xpath("//*[@class='passage']/q/text()")[0] == ENGLISH["quote"]
    assert not page.xpath("//@src | //script | //link")
    assert {href.removeprefix("#") for href in page.xpath("//@href")} <= set(page.xpath("//@id"))


def test_a_pdf_is_a4_with_contents_page_numbers_and_linked_citations():
    pdf = pypdf.PdfReader(io.BytesIO(render(a_run(paragraphs=30), "pdf").content))
    cover, second = pdf.pages[:2]
    assert (round(cover.mediabox.width), round(cover.mediabox.height)) == (595, 842)
    assert "Contents" in cover.extract_text()
    assert [entry.title for entry in pdf.outline][:3] == ENGLISH["headings"]
    assert second.extract_text().split()[-1] == "2"
    assert len(second.annotations) > 10


def test_a_character_that_no_font_draws_is_an_error_and_never_a_box():
    with pytest.raises(WrongState, match="apt install fonts-noto-core"):
        render(a_run(supported="An unassigned letter: \u0378."), "pdf")


@pytest.mark.parametrize("language", ["zh", "ar"])
async def test_other_scripts_survive_in_a_pdf(text_of, language):
    try:
        text = await text_of(a_run(language), "pdf")
    except WrongState as missing_font:
        pytest.skip(str(missing_font))
    assert folded(WORDS[language]["analysis"]) in folded(text)


def test_a_word_file_has_real_headings_tables_and_footnotes():
    file = io.BytesIO(render(a_run(), "docx").content)
    document = docx.Document(file)
    headings = [p.text for p in document.paragraphs if p.style.name == "Heading 1"]
    assert headings[:3] == ENGLISH["headings"]
    assert [cell.text for cell in document.tables[0].rows[0].cells] == [
        *ENGLISH["columns"],
        "Source",
    ]
    notes = etree.fromstring(zipfile.ZipFile(file).read("word/footnotes.xml"))
    assert ENGLISH["quote"] in "".join(notes[2].itertext())
    assert len(document.element.xpath("//w:footnoteReference")) == len(notes) - 2 == 8


def test_arabic_runs_from_right_to_left():
    run = a_run("ar")
    assert html.fromstring(render(run, "html").content).get("dir") == "rtl"
    assert docx.Document(io.BytesIO(render(run, "docx").content)).element.xpath("//w:bidiVisual")


def test_markdown_needs_none_of_the_heavy_libraries():
    script = (
        "import sys; from ibid_services.synthesis.exports import Run, render;"
        "render(Run(report={'markdown': 'Hi'}), 'md');"
        "sys.exit(bool({'typst', 'docx', 'jinja2'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
