"""What was typed into a PDF's form or onto its page, neither of which is in the page's text."""

from collections.abc import Callable, Iterator
from ctypes import POINTER, c_ushort, cast, create_string_buffer

import pypdfium2
import pypdfium2.raw as pdfium

from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.inline import paragraph

_BOXES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


def entries(page: pypdfium2.PdfPage, number: int) -> Iterator[Block]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        note = pdfium.FPDFPage_GetAnnot(page.raw, index)
        kind, text = pdfium.FPDFAnnot_GetSubtype(note), ""
        if kind == pdfium.FPDF_ANNOT_FREETEXT:
            text = _string(pdfium.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == pdfium.FPDF_ANNOT_WIDGET and page.formenv:
            text = _field(page.formenv.raw, note)
        shown = text and not pdfium.FPDFAnnot_GetFlags(note) & _UNSEEN
        pdfium.FPDFPage_CloseAnnot(note)
        if shown:
            yield paragraph(text, number)


def _field(form: object, widget: object) -> str:
    """Under the form's own name for it. The words nearest to it may belong to its neighbour."""
    value = _string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)
    if pdfium.FPDFAnnot_GetFormFieldType(form, widget) in _BOXES:
        if not pdfium.FPDFAnnot_IsChecked(form, widget):
            return ""
        value = "☑" if value.lower() in ("on", "1", "0") else f"☑ {value}"
    description = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = description or _string(pdfium.FPDFAnnot_GetFormFieldName, form, widget)
    return f"{name.rstrip(': ')}: {value}" if value.strip() else ""


def _string(get: Callable[..., int], *arguments: object) -> str:
    buffer = create_string_buffer(get(*arguments, None, 0))
    get(*arguments, cast(buffer, POINTER(c_ushort)), len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", "replace")
