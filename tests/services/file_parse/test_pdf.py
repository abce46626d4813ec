import io

import pypdf
import pytest
import typst
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, read_object

from ibid.errors import UnreadableFile
from tests.services.file_parse.making import SENTENCES, needs_tesseract, pdf, picture
from tests.services.file_parse.parsing import parse, texts

PROSE = " ".join(SENTENCES)


def encrypted(data, password):
    writer, file = pypdf.PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()


@pytest.mark.parametrize("width", [9, 11, 14, 21])
@pytest.mark.parametrize(
    "style", ["justify: true", "justify: true, first-line-indent: 1.5em, spacing: 0.65em"]
)
async def test_paragraphs_come_back_whole_however_they_were_wrapped(host, width, style):
    source = f"#set page(width: {width}cm)\n#set par({style})\n= Findings\n{PROSE}\n\n{PROSE}"
    blocks = (await parse(host, "a.pdf", pdf(source))).blocks
    expected = [("Findings", True), (PROSE, False), (PROSE, False)]
    assert [(block.text, block.heading) for block in blocks] == expected


async def test_columns_notes_and_running_heads_never_split_a_sentence(host):
    source = f"""#set page(width: 16cm, height: 9cm, columns: 2)
#set page(header: [Annual review], numbering: "1")
#set par(justify: true)
{PROSE}#footnote[Minutes are held at the county office.] {" ".join([PROSE] * 8)}"""
    blocks = (await parse(host, "a.pdf", pdf(source))).blocks
    whole = "\n".join(block.text for block in blocks)
    assert blocks[-1].page >= 3
    assert [whole.count(sentence) for sentence in SENTENCES] == [9] * 4
    assert whole.count("Annual review") == 1


async def test_a_compound_keeps_its_hyphen_at_the_end_of_a_line(host):
    source = "A well-known firm was hired to do the work, and it is also a well-\\ known lender."
    assert await texts(host, "a.pdf", pdf(source)) == [source.replace("\\ ", "")]


async def test_a_superscript_does_not_become_a_digit(host):
    source = "It holds 10#super(typographic: false)[6] litres of official fluid."
    assert await texts(host, "a.pdf", pdf(source)) == ["It holds 10⁶ litres of official fluid."]


@pytest.mark.parametrize("turn", ["0deg", "-90deg"])
async def test_a_table_row_names_its_columns(host, turn):
    source = f"""#rotate({turn}, reflow: true, table(columns: 3, inset: 7pt,
[Port], [Berths], [Tonnes], [North Quay], [4], [1,200],
[Old Dock], [], [310], [Ferry], [2], [95]))"""
    assert await texts(host, "a.pdf", pdf(source)) == [
        "Port: North Quay; Berths: 4; Tonnes: 1,200",
        "Port: Old Dock; Tonnes: 310",
        "Port: Ferry; Berths: 2; Tonnes: 95",
    ]


async def test_a_table_keeps_its_names_on_the_next_page(host):
    rows = ", ".join(f"[Pier {n}], [{n}], [{n * 7}]" for n in range(24))
    source = (
        f"#set page(height: 12cm)\n#table(columns: (3cm,) * 3, [Port], [Berths], [Tonnes], {rows})"
    )
    last = (await parse(host, "a.pdf", pdf(source))).blocks[-1]
    assert (last.page, last.text) == (2, "Port: Pier 23; Berths: 23; Tonnes: 161")


async def test_title_date_and_links_are_kept(host):
    source = """#set document(title: "Breakwater", date: datetime(year: 2021, month: 3, day: 4))
Read #link("https://port.example/survey")[the survey] before the meeting."""
    read = await parse(host, "a.pdf", pdf(source))
    assert (read.title, read.published) == ("Breakwater", "2021-03-04")
    (link,) = read.blocks[0].links
    assert (link.text, link.url) == ("the survey", "https://port.example/survey")


async def test_a_damaged_file_gives_what_it_can_with_a_warning(host):
    read = await parse(host, "a.pdf", pdf(SENTENCES[0]).replace(b"/Root", b"/Lost"))
    assert [block.text for block in read.blocks] == SENTENCES[:1]
    assert "text may be missing" in read.warnings[0]


async def test_only_a_password_that_opens_the_file_is_a_bar(host):
    assert await texts(host, "a.pdf", encrypted(pdf(SENTENCES[0]), "")) == SENTENCES[:1]
    with pytest.raises(UnreadableFile, match="needs a password"):
        await parse(host, "a.pdf", encrypted(pdf(SENTENCES[0]), "secret"))


@needs_tesseract
@pytest.mark.parametrize(
    ("kind", "angle"), [("PNG", 0), ("JPEG", 90), ("PDF", 180), ("PDF", 270), ("TIFF", 0)]
)
async def test_a_scan_is_read_any_way_up(host, kind, angle):
    text = " ".join(SENTENCES[:2])
    assert await texts(host, "scan", picture(text, angle, kind)) == [text]


@needs_tesseract
async def test_a_picture_of_text_among_text_is_read(host, tmp_path):
    (tmp_path / "scan.png").write_bytes(picture(SENTENCES[0]))
    (tmp_path / "a.typ").write_text(
        f'#set page(height: 12cm)\n{" ".join(SENTENCES[1:])}\n#image("scan.png", width: 100%)'
    )
    found = await texts(host, "a.pdf", typst.compile(tmp_path / "a.typ"))
    assert found == [" ".join(SENTENCES[1:]), SENTENCES[0]]


@needs_tesseract
async def test_a_picture_without_text_is_refused(host):
    with pytest.raises(UnreadableFile, match=r"No text was found in disc\.png"):
        await parse(host, "disc.png", picture("#rect(width: 6cm, height: 2cm, fill: gray)"))


async def test_a_table_with_many_empty_cells_keeps_its_columns(host):
    rows = [
        ["Region", "2022", "2023", "Note"],
        ["North", "12", "", "shut"],
        ["South", "", "34", "new"],
        ["East", "5", "6", ""],
    ]
    cells = ", ".join(f"[{cell}]" for row in rows for cell in row)
    assert await texts(
        host, "a.pdf", pdf(f"#table(columns: 4, inset: (x: 12pt, y: 5pt), {cells})")
    ) == [
        "Region: North; 2022: 12; Note: shut",
        "Region: South; 2023: 34; Note: new",
        "Region: East; 2022: 5; 2023: 6",
    ]


async def test_what_was_filled_in_or_typed_on_a_page_is_read(host):
    writer, file = pypdf.PdfWriter(clone_from=io.BytesIO(pdf("Application."))), io.BytesIO()
    common = "/Type /Annot /Rect [50 50 200 70]"
    entries = [
        "/Subtype /Widget /FT /Tx /T (f1) /TU (Income:) /V (52000)",
        "/Subtype /Widget /FT /Tx /T (Empty)",
        "/Subtype /Widget /FT /Btn /T (Single) /V /Off /AS /Off",
        "/Subtype /FreeText /Contents (Paid in May.)",
    ]
    added = [
        writer.add_annotation(0, read_object(io.BytesIO(f"<< {common} {entry} >>".encode()), None))
        for entry in entries
    ]
    fields = ArrayObject(each.indirect_reference for each in added[:3])
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/Fields"): fields})
    writer.write(file)
    found = await texts(host, "a.pdf", file.getvalue())
    assert found == ["Application.", "Income: 52000", "Paid in May."]


async def test_a_link_keeps_its_punctuation_and_takes_none_from_beside_it(host):
    source = 'See #link("https://port.example/a")[Lee, et al. 2.5], or https://port.example/b.'
    (block,) = (await parse(host, "a.pdf", pdf(source))).blocks
    assert [link.text for link in block.links] == ["Lee, et al. 2.5", "https://port.example/b"]
