import io
from pathlib import Path

import docx
import office_oxide
import pytest

from ibid_services.synthesis.exports import render
from tests.services.file_parse.making import (
    SENTENCES,
    needs_tesseract,
    picture,
    saved,
    with_parts,
    word_file,
    workbook,
)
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


async def test_signs_equations_and_struck_text_are_read_as_a_reader_sees_them(host):
    def math(tag, *inside):
        return f"<m:{tag}>{''.join(inside)}</m:{tag}>"

    one, two = (math("r", math("t", text)) for text in ("1", "x+2"))
    equation = math("oMath", math("f", math("num", one), math("den", two)))
    micro = run("m", '<w:rFonts w:ascii="Symbol"/>')
    at_most = '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>'
    dose = f"{at_most}{run('10', '<w:strike/>')}{run('5 ')}{micro}{run('g')}"
    found = await texts(host, "a.docx", word_file(f"<w:p>{dose}</w:p><w:p>{equation}</w:p>"))
    assert found == ["≤5 μg", "(1/(x+2))"]


async def test_clauses_have_the_numbers_that_word_shows(host):
    forms = [("upperRoman", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("bullet", "o")]
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (form, text) in enumerate(forms)
    )
    numbering = f"""<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="0"/>
<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>"""
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{name}"/></w:numPr></w:pPr>'
        f"{run('Term')}</w:p>"
        for name, depth in zip("111111122", "012230100", strict=True)
    )
    labels = ["I.", "I.1", "(a)", "(b)", "", "II.", "II.1", "IX.", "X."]
    found = await texts(host, "a.docx", word_file(body, numbering))
    assert found == [f"{label} Term".strip() for label in labels]


@needs_tesseract
async def test_a_scan_pasted_into_a_document_or_a_slide_is_read(host):
    scan, document, deck = picture(SENTENCES[1]), docx.Document(), office_oxide.PptxWriter()
    document.add_picture(io.BytesIO(scan))
    deck.add_slide_image(deck.add_slide(), scan, "png", 0, 0, 10**6, 10**6)
    assert await texts(host, "a.docx", saved(document)) == [SENTENCES[1]]
    assert await texts(host, "a.pptx", deck.to_bytes()) == [SENTENCES[1]]


def one_cell(cell, code="General"):
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    styles = f"""<styleSheet {space}><numFmts><numFmt numFmtId="164" formatCode='{code}'/></numFmts>
<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>"""
    sheet = f"""<worksheet {space}><sheetData><row r="2"><c r="Z2"><v>7</v></c>
<c r="AA2" s="1"{cell}</c></row></sheetData></worksheet>"""
    return with_parts(workbook(S=[]), {"xl/styles.xml": styles, "xl/worksheets/sheet1.xml": sheet})


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.125, "0%", "12.5%"),
        (12, '0"%"', "12%"),
        (-1234.5, '"$"#,##0;("$"#,##0)', "-$1234.5"),
        (9, "#,##0.00 [$€-407]", "€9"),
        (9, "[$CHF] 0", "CHF 9"),
        (9, "[$-409]0", "9"),
        (501, "00000", "00501"),
        (1.5, "[h]:mm", "36:00:00"),
    ],
)
async def test_a_number_keeps_the_signs_that_its_cell_shows(host, value, code, shown):
    data = one_cell(f"><v>{value}</v>", code)
    assert await texts(host, "a.xlsx", data) == ["S", f"7; {shown}"]


async def test_a_formula_saved_without_its_result_is_reported(host):
    unsaved = await parse(host, "a.xlsx", one_cell("><f>Z2*2</f><v/>"))
    assert "saved without their results" in unsaved.warnings[0]
    assert not (await parse(host, "a.xlsx", one_cell(' t="str"><f>""</f><v></v>'))).warnings


async def test_an_old_workbook_keeps_its_percentages_beside_merged_cells(host):
    data = (Path(__file__).parent / "growth.xls").read_bytes()
    assert (await texts(host, "a.xls", data))[1:] == [
        "Port: Oslo; Town: Oslo; Growth: 12.5%; Ratio: 0.125"
    ]
