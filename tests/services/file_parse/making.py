"""Files for the tests to read."""

import io
import shutil
import zipfile

import docx
import office_oxide
import pytest
import typst
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")

SENTENCES = [
    "The harbour authority commissioned an independent investigation of the northern breakwater.",
    "Engineers discovered considerable deterioration underneath the waterline in 2019.",
    "Their recommendations included comprehensive reinforcement of the original foundations.",
    "Representatives of the fishing community questioned the extraordinary expenditure.",
]


def pdf(source):
    """From Typst markup, in Typst's own fonts."""
    return typst.compile(source.encode(), ignore_system_fonts=True)


def picture(text, angle=0, kind="PNG"):
    source = f"#set page(width: 16cm, height: 5cm, margin: 1cm)\n#set text(13pt)\n{text}"
    drawn = typst.compile(source.encode(), format="png", ppi=150, ignore_system_fonts=True)
    image = Image.open(io.BytesIO(drawn)).convert("L").rotate(angle, expand=True)
    file = io.BytesIO()
    image.save(file, kind, **({"resolution": 150} if kind == "PDF" else {}))
    return file.getvalue()


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def word_file(body, numbering=""):
    """From the XML of its body, and of its lists."""
    document = docx.Document()
    compatibility = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    parsed = parse_xml(f"<w:body {nsdecls('w', 'm')} {compatibility}>{body}</w:body>")
    document.element.body[:0] = list(parsed)
    if numbering:
        lists = parse_xml(f"<w:numbering {nsdecls('w')}>{numbering}</w:numbering>")
        document.part.numbering_part.element[:] = list(lists)
    return saved(document)


def workbook(merges=(), **sheets):
    writer = office_oxide.XlsxWriter()
    for name, rows in sheets.items():
        sheet = writer.add_sheet(name)
        for row, cells in enumerate(rows):
            for column, value in enumerate(cells):
                writer.set_cell(sheet, row, column, value)
    for merge in merges:
        writer.merge_cells(0, *merge)
    return writer.to_bytes()


def with_parts(package, parts):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as old, zipfile.ZipFile(file, "w") as new:
        for name, data in ({name: old.read(name) for name in old.namelist()} | parts).items():
            new.writestr(name, data)
    return file.getvalue()
