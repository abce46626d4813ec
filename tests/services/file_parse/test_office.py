from pathlib import Path

import docx
import office_oxide

from ibid_services.synthesis.exports import render
from tests.services.file_parse.making import saved, word_file, workbook
from tests.services.file_parse.parsing import parse, texts
from tests.services.synthesis.exports.reports import WORDS, a_run


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


async def test_a_word_file_gives_headings_tables_and_its_header(host):
    document = docx.Document()
    document.core_properties.title = "Harbour"
    document.sections[0].header.paragraphs[0].text = "Draft for the board"
    document.add_heading("Traffic")
    document.add_paragraph("Trade grew.")
    table = document.add_table(3, 3)
    for cell, text in zip(
        table._cells, ["Port", "Year", "Ships", "Oslo", "2020", "7", "", "2021", "9"], strict=True
    ):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    read = await parse(host, "a.docx", saved(document))
    assert read.title == "Harbour"
    assert [(block.text, block.heading) for block in read.blocks] == [
        ("Traffic", True),
        ("Trade grew.", False),
        ("Port: Oslo; Year: 2020; Ships: 7", False),
        ("Port: Oslo; Year: 2021; Ships: 9", False),
        ("Draft for the board", False),
    ]


async def test_tracked_changes_are_read_as_accepted_and_hidden_text_is_left_out(host):
    body = f"""<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run("The fee is ")}
<w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins>{run("twelve")}</w:ins></w:p>
<w:p><w:moveFrom>{run("moved")}</w:moveFrom>{run(" secret", "<w:vanish/>")}{run(" euros.")}</w:p>"""
    assert await texts(host, "a.docx", word_file(body)) == ["The fee is twelve euros."]


async def test_a_text_box_is_read_once_and_after_its_paragraph(host):
    box = f"<w:txbxContent><w:p>{run('Boxed.')}</w:p></w:txbxContent>"
    body = f"""<w:p>{run("Before ")}<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice>
<mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>{run("and after.")}</w:p>"""
    assert await texts(host, "a.docx", word_file(body)) == ["Before and after.", "Boxed."]


async def test_a_link_written_as_a_field_is_a_link(host):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    target = '<w:r><w:instrText> HYPERLINK "https://port.example/" </w:instrText></w:r>'
    body = f"<w:p>{run('See ')}{begin}{target}{separate}{run('the port')}{end}{run('.')}</w:p>"
    (block,) = (await parse(host, "a.docx", word_file(body))).blocks
    assert block.text == "See the port."
    assert [(link.text, link.url) for link in block.links] == [
        ("the port", "https://port.example/")
    ]


async def test_a_footnote_is_tied_to_its_sentence(host):
    found = await texts(host, "a.docx", render(a_run(), "docx").content)
    assert f"{WORDS['en']['supported']}[^1]" in found
    assert any(text.startswith("[^1]: ") and WORDS["en"]["quote"] in text for text in found)


async def test_an_old_word_file_is_read_whatever_its_name(host):
    data = (Path(__file__).parent / "harbour.doc").read_bytes()
    assert await texts(host, "HARBOUR.DOCX", data) == [
        "The harbour froze in 1947.",
        "It thawed in May.",
    ]


async def test_each_sheet_is_a_page_and_titles_are_not_column_names(host):
    data = workbook(
        Ports=[
            ["Northern ports"],
            [],
            [None, "Port", "Ships"],
            [None, "Oslo", 7],
            [],
            [None, "Bodø", 0.1 + 0.2],
        ],
        Empty=[],
        Staff=[["Name", "On call"], ["Ada", True]],
    )
    assert [(block.page, block.text) for block in (await parse(host, "a.xls", data)).blocks] == [
        (1, "Ports"),
        (1, "Northern ports"),
        (1, "Port: Oslo; Ships: 7"),
        (1, "Port: Bodø; Ships: 0.3"),
        (3, "Staff"),
        (3, "Name: Ada; On call: TRUE"),
    ]


async def test_merged_headers_and_a_second_table_name_the_right_columns(host):
    rows = [
        ["Port", "Ships"],
        [None, "In", "Out"],
        ["Oslo", 7, 5],
        [],
        ["Crew", "Age", "Pay"],
        ["Ada", 36, 900],
    ]
    found = await texts(host, "a.xlsx", workbook(merges=[(0, 1, 1, 2)], Log=rows))
    assert found[1:] == ["Port: Oslo; Ships In: 7; Ships Out: 5", "Crew: Ada; Age: 36; Pay: 900"]


async def test_each_slide_is_a_page_even_after_an_empty_one(host):
    deck = office_oxide.PptxWriter()
    first, _, third = (deck.add_slide() for _ in range(3))
    deck.set_slide_title(first, "Plan")
    deck.add_slide_text(third, "Dredging starts in June.")
    blocks = (await parse(host, "a.pptx", deck.to_bytes())).blocks
    assert [(b.page, b.text, b.heading) for b in blocks] == [
        (1, "Plan", True),
        (3, "Dredging starts in June.", False),
    ]
