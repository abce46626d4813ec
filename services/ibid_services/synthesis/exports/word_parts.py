"""What a Word file needs and python-docx lacks: styles of our own, links, fields and footnotes."""

from typing import Any

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor
from docx.styles.styles import Styles
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from ibid_services.synthesis.exports.outline import is_right_to_left

INK, QUIET, RULE, ACCENT, WASH = "1C2226", "5D676E", "DDE1E3", "14565F", "EEF4F4"
DOUBT, DOUBT_WASH = "8A5200", "FCF0D8"
SERIF, SANS = "Cambria", "Calibri"

# Font, size, colour, bold, and the points of space before and after.
_PARAGRAPH_STYLES = {
    "Normal": (SERIF, 11, INK, False, 0, 8),
    "Title": (SERIF, 26, INK, True, 4, 10),
    "Subtitle": (SERIF, 13, QUIET, False, 0, 14),
    "Heading 1": (SANS, 14, ACCENT, True, 20, 6),
    "List Bullet": (SERIF, 11, INK, False, 0, 5),
    "Header": (SANS, 8.5, QUIET, False, 0, 0),
    "Footer": (SANS, 8.5, QUIET, False, 0, 0),
    "footnote text": (SANS, 8, QUIET, False, 0, 2),
    "Kicker": (SANS, 9, ACCENT, True, 0, 4),
    "Tally": (SANS, 9.5, INK, False, 6, 10),
    "Notice": (SANS, 9.5, INK, False, 6, 10),
    "Table Text": (SANS, 9.5, INK, False, 4, 4),
    "Table Heading": (SANS, 9.5, ACCENT, True, 4, 4),
    "Code": ("Consolas", 9, INK, False, 8, 10),
    "Source": (SANS, 9.5, INK, False, 0, 5),
}
_PANELS = {"Tally": (ACCENT, WASH), "Notice": (DOUBT, DOUBT_WASH), "Code": (WASH, WASH)}
# Font, size, colour, bold.
_CHARACTER_STYLES = {
    "Hyperlink": (SANS, 9.5, ACCENT, False),
    "Details": (SANS, 8.5, QUIET, False),
    "Uncertain": (SANS, 8.5, DOUBT, True),
    "Analysis": (SANS, 8.5, QUIET, True),
}
_FOOTNOTES = f"""<w:footnotes {nsdecls("w", "r")}>
<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>
<w:footnote w:type="continuationSeparator" w:id="0">
<w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote></w:footnotes>"""


def element(tag: str, *children: BaseOxmlElement, **attributes: object) -> BaseOxmlElement:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()})
    made.extend(children)
    return made


def shading(fill: str) -> BaseOxmlElement:
    return element("shd", val="clear", color="auto", fill=fill)


def set_up(document: Document, language: str) -> None:
    """A4 paper and our styles, in place of those that python-docx starts with."""
    section, styles = document.sections[0], document.styles
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(26)
    # Without this, Word opens the file in its mode for old documents.
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    _add_styles(styles)
    _set_language(styles, language)


def _add_styles(styles: Styles) -> None:
    for name, (font, size, colour, bold, *space) in (_PARAGRAPH_STYLES | _CHARACTER_STYLES).items():
        kind = WD_STYLE_TYPE.PARAGRAPH if space else WD_STYLE_TYPE.CHARACTER
        style = _style(styles, name, kind)
        for old in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            old.getparent().remove(old)
        style.font.name, style.font.size = font, Pt(size)
        style.font.bold = style.font.cs_bold = bold
        style.font.color.rgb = RGBColor.from_string(colour)
        style.element.rPr.append(element("szCs", val=round(2 * size)))
        if name in _PANELS:
            edge, fill = _PANELS[name]
            sides = (
                element(side, val="single", sz=16, space=5, color=edge if side == "left" else fill)
                for side in ("top", "left", "bottom", "right")
            )
            style.element.get_or_add_pPr().extend([element("pBdr", *sides), shading(fill)])
            style.paragraph_format.left_indent = style.paragraph_format.right_indent = Pt(7)
        if space:
            layout = style.paragraph_format
            layout.space_before, layout.space_after = map(Pt, space)
            layout.line_spacing = 1.15 if size == 11 else 1
    hanging = styles["Source"].paragraph_format
    hanging.left_indent, hanging.first_line_indent = Mm(9), Mm(-9)
    _style(styles, "footnote reference", WD_STYLE_TYPE.CHARACTER).font.superscript = True


def _style(styles: Styles, name: str, kind: WD_STYLE_TYPE) -> Any:
    return styles[name] if name in styles else styles.add_style(name, kind)  # type: ignore[no-untyped-call]


def _set_language(styles: Styles, language: str) -> None:
    """Word chooses fonts and dictionaries by it."""
    script = {"zh": "eastAsia", "ja": "eastAsia", "ko": "eastAsia"}.get(language, "val")
    script = "bidi" if language in ("ar", "fa", "he", "ur") else script
    for tag in styles.element.xpath("w:docDefaults//w:lang"):
        tag.set(qn(f"w:{script}"), "zh-CN" if language == "zh" else language)


def write(paragraph: Paragraph, text: str, style: str = "") -> Run:
    run = paragraph.add_run(text)
    run._r.style = style.replace(" ", "") or None  # by id: looking up a name is slow
    if is_right_to_left(text):
        run.font.rtl = True
    return run


def styled(paragraph: Paragraph, style: str, rtl: bool = False) -> Paragraph:
    paragraph._p.style = style.replace(" ", "")
    if rtl:
        paragraph._p.get_or_add_pPr().append(element("bidi"))
    return paragraph


def write_link(paragraph: Paragraph, text: str, url: str) -> None:
    link = element("hyperlink", write(paragraph, text, "Hyperlink")._r)
    link.set(qn("r:id"), paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, True))
    paragraph._p.append(link)


def write_page_number(paragraph: Paragraph) -> None:
    paragraph._p.append(element("fldSimple", write(paragraph, "1")._r, instr="PAGE"))


class Footnotes:
    def __init__(self, document: Document) -> None:
        self._document, self._notes, self._count = document, parse_xml(_FOOTNOTES), 0
        name, main = PackURI("/word/footnotes.xml"), document.part
        part = XmlPart(name, CONTENT_TYPE.WML_FOOTNOTES, self._notes, main.package)
        main.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
        separators = element("footnotePr", element("footnote", id=-1), element("footnote", id=0))
        document.settings.element.find(qn("w:compat")).addprevious(separators)

    def add(self, paragraph: Paragraph, lines: list[str]) -> None:
        """Puts a note's number at the end of the paragraph, and the note at the page's foot."""
        self._count += 1
        number = element("footnoteReference", id=self._count)
        write(paragraph, "", "footnote reference")._r.append(number)
        note = element("footnote", id=self._count)
        for line in lines:
            note.append(made := element("p"))
            below = styled(Paragraph(made, self._document), "footnote text", is_right_to_left(line))
            if len(note) == 1:
                write(below, "", "footnote reference")._r.append(element("footnoteRef"))
            write(below, f" {line}")
        self._notes.append(note)
