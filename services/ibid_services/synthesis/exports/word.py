"""A report as a Word file, with each sentence's evidence in a footnote."""

import io
from datetime import UTC, datetime

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.text.paragraph import Paragraph

from ibid.v1.run_pb2 import Run
from ibid_services.synthesis.exports.outline import (
    Block,
    Cite,
    Outline,
    Reference,
    Sentence,
    is_right_to_left,
    outline_of,
)
from ibid_services.synthesis.exports.word_parts import (
    RULE,
    WASH,
    Footnotes,
    element,
    set_up,
    shading,
    styled,
    write,
    write_link,
    write_page_number,
)

_LEFT_TO_RIGHT, _RIGHT_TO_LEFT = "\N{LEFT-TO-RIGHT MARK}", "\N{RIGHT-TO-LEFT MARK}"
_QUOTE_CHARACTERS = 240
_TITLE_CHARACTERS = 80
_PROPERTY_CHARACTERS = 255  # the most that python-docx takes


def as_docx(run: Run) -> bytes:
    file = io.BytesIO()
    _Writer(outline_of(run)).write().save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, report: Outline) -> None:
        self._report, self._document = report, docx.Document()
        self._footnotes = Footnotes(self._document)

    def write(self) -> docx.document.Document:
        report = self._report
        set_up(self._document, report.language)
        self._describe()
        self._line(" · ".join(filter(None, ["IBID RESEARCH REPORT", report.date])), "Kicker")
        self._line(report.title, "Title")
        self._line(report.question, "Subtitle")
        self._line(report.tally, "Tally")
        for notice in report.notices:
            self._line(notice, "Notice")
        for part in report.parts:
            if part.heading:
                write(self._paragraph("Heading 1", report.rtl), part.heading)
            for block in part.blocks:
                self._block(block)
        return self._document

    def _describe(self) -> None:
        """The file's properties, and the head and foot of its pages."""
        report, about = self._report, self._document.core_properties
        about.title, about.language = report.title[:_PROPERTY_CHARACTERS], report.language
        about.author, about.comments = "Ibid", ""
        about.created = about.modified = datetime.now(UTC)
        section = self._document.sections[0]
        section.different_first_page_header_footer = True
        header = styled(section.header.paragraphs[0], "Header", report.rtl)
        write(header, _shortened(report.title, _TITLE_CHARACTERS))
        for footer in (section.first_page_footer, section.footer):
            footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
            write_page_number(footer.paragraphs[0])

    def _block(self, block: Block) -> None:
        match block.kind:
            case "paragraph" | "list":
                style = "List Bullet" if block.kind == "list" else "Normal"
                for item in block.items:
                    self._sentences(self._paragraph(style, block.rtl), item)
            case "table":
                self._table(block)
            case "code":
                self._paragraph("Code").add_run(block.code)
            case "sources":
                for source in self._report.sources:
                    self._source(source)

    def _sentences(self, paragraph: Paragraph, sentences: list[Sentence]) -> None:
        for n, sentence in enumerate(sentences):
            write(paragraph, f" {sentence.text}" if n else sentence.text)
            self._marks(paragraph, sentence)

    def _marks(self, paragraph: Paragraph, sentence: Sentence) -> None:
        if sentence.cites:
            self._footnotes.add(paragraph, [_note(cite, sentence) for cite in sentence.cites])
        if sentence.mark:
            style = "Uncertain" if sentence.doubtful else "Analysis"
            # Without these, LibreOffice may break the label mid-word in a leftward line.
            space, edge = (f"{_RIGHT_TO_LEFT} ", _LEFT_TO_RIGHT) if self._report.rtl else (" ", "")
            write(paragraph, space)
            write(paragraph, f"{edge}({sentence.mark}){edge}", style)

    def _table(self, block: Block) -> None:
        table = self._document.add_table(0, len(block.columns))
        lines = (element(side, val="single", sz=4, color=RULE) for side in ("bottom", "insideH"))
        table._tbl.tblPr.find("{*}tblW").addnext(element("tblBorders", *lines))
        if block.rtl:
            table._tbl.tblPr.insert(0, element("bidiVisual"))
        header = table.add_row()
        header._tr.get_or_add_trPr().append(element("tblHeader"))
        for cell, name in zip(header.cells, block.columns, strict=True):
            cell._tc.get_or_add_tcPr().append(shading(WASH))
            write(styled(cell.paragraphs[0], "Table Heading", block.rtl), name)
        for (sentence,) in block.items:
            row = table.add_row()
            row._tr.get_or_add_trPr().append(element("cantSplit"))
            cells = [styled(cell.paragraphs[0], "Table Text", block.rtl) for cell in row.cells]
            cited = "".join(_bracketed(cite, block.rtl) for cite in sentence.cites)
            for paragraph, text in zip(cells, [*sentence.cells, cited], strict=True):
                write(paragraph, text)
            self._marks(cells[-1], sentence)
        self._paragraph("Header")  # a small space, since a table has none of its own

    def _source(self, source: Reference) -> None:
        paragraph = self._paragraph("Source", self._report.rtl)
        write(paragraph, f"[{source.number}]\t")
        if source.url:
            write_link(paragraph, source.title, source.url)
        else:
            write(paragraph, source.title)
        if details := " · ".join(filter(None, [source.details, source.url])):
            write(paragraph, f"\n{details}", "Details")

    def _line(self, text: str, style: str) -> None:
        if text:
            write(self._paragraph(style, is_right_to_left(text)), text)

    def _paragraph(self, style: str, rtl: bool = False) -> Paragraph:
        return styled(self._document.add_paragraph(), style, rtl)


def _note(cite: Cite, sentence: Sentence) -> str:
    place = _bracketed(cite, is_right_to_left(cite.title + cite.quote))
    source = f"{place} {_shortened(cite.title, _TITLE_CHARACTERS)}"
    if cite.quote in ("", sentence.text):
        return source
    return f"{source}: “{_shortened(cite.quote, _QUOTE_CHARACTERS)}”"


def _bracketed(cite: Cite, rtl: bool) -> str:
    """In a line that runs leftwards, a mark keeps the number ahead of the page."""
    return f"[{_LEFT_TO_RIGHT}{cite.place}]" if rtl else f"[{cite.place}]"


def _shortened(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    space = text.rfind(" ", most - 20, most)
    return f"{text[: space if space > 0 else most]}…"
