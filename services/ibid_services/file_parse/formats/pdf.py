"""PDF: its text where it has some, and OCR of the pages and pictures that have none."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_float
from typing import TYPE_CHECKING

import pypdfium2
import pypdfium2.raw as pdfium

from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import Document, Job, iso_date
from ibid_services.file_parse.formats.pdf_forms import entries
from ibid_services.file_parse.formats.pdf_text import PageText
from ibid_services.file_parse.formats.plain import paragraphs
from ibid_services.file_parse.layout.lines import Line, Page
from ibid_services.file_parse.layout.paragraphs import arrange
from ibid_services.file_parse.ocr import MAX_PIXELS, Scanner, looks_like_paper, page_list

if TYPE_CHECKING:
    from PIL.Image import Image

Box = tuple[float, float, float, float]  # left, bottom, right, top

_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")  # a font that names no letters
_FILE_NAME = re.compile(r"^Microsoft \w+ - |^untitled|\.[a-z]{3,4}$", re.I)
_DAMAGED = "The file is damaged or cut short, so text may be missing. Download or save it again."
_DOTS_PER_POINT = 200 / 72
_TRAILER_BYTES = 4096
_FEW_CHARACTERS = 100
_LARGE_PICTURE = 0.25  # of the page


def read(data: bytes, job: Job) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise job.locked() from None
        return _salvaged(data, job)
    with closing(pdf):
        job.allow_pages(len(pdf))
        pdf.init_forms()
        scanner, pages, broken = Scanner(job), [], []
        for number in range(1, len(pdf) + 1):
            try:
                with closing(pdf[number - 1]) as page:
                    pages.append(printed := _read_page(page, number, scanner))
                    printed.blocks = [*printed.blocks, *entries(page, number)]
            except pypdfium2.PdfiumError:
                broken.append(number)
        title, created = (pdf.get_metadata_value(key) for key in ("Title", "CreationDate"))
    warnings = scanner.warnings()
    if b"%%EOF" not in data[-_TRAILER_BYTES:]:
        warnings.append(_DAMAGED)
    if broken:
        warnings.append(f"Damage kept {page_list(broken)} from being read. Save a new copy.")
    title = "" if _FILE_NAME.search(title) else title
    return Document(arrange(pages), title, iso_date(created), warnings)


def _read_page(page: pypdfium2.PdfPage, number: int, scanner: Scanner) -> Page:
    layer = PageText(page)
    text = layer.text.strip()
    garbled = len(_UNMAPPED.findall(text)) > len(text) / 3
    if garbled or (not text and pdfium.FPDFPage_CountObjects(page.raw)):
        return Page(number, scanner.read_page(lambda: _drawn(page), number))
    lines = layer.lines()
    blocks: list[Block] = []
    for box in _large_pictures(page, lines):
        if layer.has_text_in(box):  # a scan that has been through OCR already
            continue
        if not looks_like_paper(picture := _drawn(page, box)):
            continue
        if len(text) < _FEW_CHARACTERS:  # perhaps a scan with a stamp or a number on it
            scanned = scanner.read_page(lambda: _drawn(page), number)
            return Page(number, max(lines, scanned, key=len))
        blocks += arrange([Page(number, scanner.read_figure(picture, number))])
    return Page(number, lines, blocks)


def _salvaged(data: bytes, job: Job) -> Document:
    """pypdf is slower and knows nothing of layout, but opens some files that PDFium will not."""
    import pypdf

    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    job.allow_pages(len(pages))
    texts = [page.extract_text() for page in pages]
    if not any(map(str.strip, texts)):
        raise job.damaged()
    blocks = (block for n, text in enumerate(texts, 1) for block in paragraphs(text, n))
    return Document(blocks, warnings=[_DAMAGED])


def _large_pictures(page: pypdfium2.PdfPage, lines: list[Line]) -> Iterator[Box]:
    area = math.prod(page.get_size())
    if sum((line.right - line.left) * line.size for line in lines) > 0.35 * area:
        return  # the text leaves no room for one
    edges = [c_float() for _ in range(4)]
    for index in range(pdfium.FPDFPage_CountObjects(page.raw)):
        item = pdfium.FPDFPage_GetObject(page.raw, index)
        if _is_picture(item) and pdfium.FPDFPageObj_GetBounds(item, *edges):
            left, bottom, right, top = (edge.value for edge in edges)
            if (right - left) * (top - bottom) > _LARGE_PICTURE * area:
                yield left, bottom, right, top


def _is_picture(item: object) -> bool:
    if (kind := pdfium.FPDFPageObj_GetType(item)) != pdfium.FPDF_PAGEOBJ_FORM:
        return bool(kind == pdfium.FPDF_PAGEOBJ_IMAGE)
    count = pdfium.FPDFFormObj_CountObjects(item)
    return count <= 3 and any(
        _is_picture(pdfium.FPDFFormObj_GetObject(item, n)) for n in range(count)
    )


def _drawn(page: pypdfium2.PdfPage, box: Box | None = None) -> "Image":
    whole = page.get_cropbox()
    page.set_cropbox(*(box or whole))
    scale = min(_DOTS_PER_POINT, math.sqrt(MAX_PIXELS / max(1, math.prod(page.get_size()))))
    image: Image = page.render(scale=scale, grayscale=True).to_pil().copy()
    page.set_cropbox(*whole)
    return image
