"""DOCX as a reader sees it with every tracked change accepted.

python-docx opens the package. Its own paragraphs leave out tables, notes, text boxes and tracked
insertions, so the XML is walked here.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from docx.opc.constants import RELATIONSHIP_TYPE as RELATION
from docx.opc.package import OpcPackage
from docx.opc.part import Part
from lxml import etree

from ibid.text.superscripts import raised
from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import Document, Job, tidy
from ibid_services.file_parse.formats.picture import figure
from ibid_services.file_parse.formats.word_math import linear
from ibid_services.file_parse.formats.word_numbering import Numbering
from ibid_services.file_parse.formats.word_xml import Element, attribute, is_on, name_of, value
from ibid_services.file_parse.inline import Runs
from ibid_services.file_parse.ocr import Scanner
from ibid_services.file_parse.symbols import as_drawn
from ibid_services.file_parse.tables import Cell, table

# Deleted text, a drawing's second copy for older programs, formatting, and phonetic guides.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"heading \d|title|subtitle", re.I)
_LINK_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"')
_HEADING_CHARACTERS = 100


def read(data: bytes, job: Job) -> Document:
    package = OpcPackage.open(io.BytesIO(data))
    main = package.main_document_part
    related = [relation for relation in main.rels.values() if not relation.is_external]

    def parts(*kinds: str) -> list[Part]:
        return [each.target_part for kind in kinds for each in related if each.reltype == kind]

    styles = [style for part in parts(RELATION.STYLES) for style in _xml(part).iter("{*}style")]
    numbering = Numbering(map(_xml, parts(RELATION.NUMBERING)), styles)
    shared = _Shared(set(_heading_styles(styles)), numbering, Scanner(job))

    def blocks(parts: list[Part]) -> list[Block]:
        return [block for part in parts for block in _Walk(part, shared).blocks(_xml(part))]

    body = blocks([main, *parts(RELATION.FOOTNOTES, RELATION.ENDNOTES)])
    margins = {block.text: block for block in blocks(parts(RELATION.HEADER, RELATION.FOOTER))}
    body += [block for text, block in margins.items() if not text.isdecimal()]
    # python-docx invents properties for a file that has none.
    if all(relation.reltype != RELATION.CORE_PROPERTIES for relation in package.rels.values()):
        return Document(body, warnings=shared.scanner.warnings())
    properties = package.core_properties
    saved = properties.modified or properties.created
    published = saved.date().isoformat() if saved else ""
    return Document(body, properties.title, published, shared.scanner.warnings())


@dataclass
class _Shared:
    """What the parts of one document have in common."""

    heading_styles: set[str]
    numbering: Numbering
    scanner: Scanner
    # Each note's number, by its kind and id, in order of first mention.
    notes: dict[tuple[str, str], int] = field(default_factory=dict)
    pictures: set[Part] = field(default_factory=set)


class _Walk:
    def __init__(self, part: Part, shared: _Shared) -> None:
        self._part, self._shared, self._notes = part, shared, shared.notes
        self._runs = Runs()
        self._field = (0, "")  # where the open field's text starts, and its instruction

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in _within(parent, "p", "tbl", "footnote", "endnote"):
            if name_of(element) in ("footnote", "endnote"):
                yield from self._note(element)
                continue
            if name_of(element) == "tbl":
                yield from self._runs.flush()
                yield from table(self._rows(element))
                continue
            anchored = list(self._read_runs(element))
            # A paragraph whose end was deleted runs on into the next.
            if element.find("{*}pPr/{*}rPr/{*}del") is None:
                label = self._shared.numbering.label(element)
                for block in self._runs.flush(heading=self._is_heading(element)):
                    block.text = tidy(f"{label} {block.text}") if label else block.text
                    yield block
            for item in anchored:
                yield from self._anchored(item)
        yield from self._runs.flush()

    def _anchored(self, item: Element) -> Iterator[Block]:
        if name_of(item) == "txbxContent":
            yield from _Walk(self._part, self._shared).blocks(item)
            return
        relation = self._part.rels.get(attribute(item, "embed") or attribute(item, "id"))
        embedded = relation and not relation.is_external
        if embedded and relation.target_part not in self._shared.pictures:
            self._shared.pictures.add(relation.target_part)
            yield from figure(relation.target_part.blob, self._shared.scanner, 0)

    def _note(self, note: Element) -> Iterator[Block]:
        """Notes are marked as in Markdown. One that nothing refers to is not shown in Word."""
        if number := self._notes.get((name_of(note), attribute(note, "id"))):
            self._runs.parts.append(f"[^{number}]: ")
            yield from self.blocks(note)

    def _read_runs(self, parent: Element) -> Iterator[Element]:
        """Gathers the text, and yields the text boxes and pictures that are anchored in it."""
        parts = self._runs.parts
        for element in parent:
            name, start = name_of(element), len(parts)
            if name == "t":
                font = attribute(parent.find("{*}rPr/{*}rFonts"), "ascii")
                parts.append(as_drawn(element.text or "", font))
            elif name == "sym":
                code = int(attribute(element, "char"), 16)
                parts.append(as_drawn(chr(code), attribute(element, "font")))
            elif name == "oMath":
                parts.append(linear(element))
            elif name in _CHARACTERS:
                parts.append(_CHARACTERS[name])
            elif name in ("footnoteReference", "endnoteReference"):
                note = name.removesuffix("Reference"), attribute(element, "id")
                parts.append(f"[^{self._notes.setdefault(note, len(self._notes) + 1)}]")
            elif name in ("txbxContent", "blip", "imagedata"):
                yield element
            elif name in ("fldChar", "instrText"):
                self._follow_field(element)
            elif name not in _UNSEEN and not _is_withdrawn(element):
                yield from self._read_runs(element)
                if name == "hyperlink" and (
                    target := self._part.rels.get(attribute(element, "id"))
                ):
                    self._runs.link(start, target.target_ref)
                elif value(element, "{*}rPr/{*}vertAlign") == "superscript":
                    parts[start:] = [raised("".join(parts[start:]))]

    def _follow_field(self, element: Element) -> None:
        """Word also writes a link as a field: begin, instruction, text, end."""
        start, instruction = self._field
        match attribute(element, "fldCharType"):
            case "begin":
                self._field = len(self._runs.parts), ""
            case "end":
                if link := _LINK_FIELD.search(instruction):
                    self._runs.link(start, link[1])
                self._field = 0, ""
            case _:
                self._field = start, instruction + (element.text or "")

    def _is_heading(self, paragraph: Element) -> bool:
        if value(paragraph, "{*}pPr/{*}pStyle") in self._shared.heading_styles:
            return True
        text = "".join(self._runs.parts).strip()
        is_short = len(text) <= _HEADING_CHARACTERS and not text.endswith(
            (".", "!", ",", ":", "。")
        )
        return is_short and _is_bold(paragraph)

    def _rows(self, element: Element) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        above: dict[int, Cell] = {}
        styled = attribute(element.find("{*}tblPr/{*}tblLook"), "firstRow") == "1"
        styled &= value(element, "{*}tblPr/{*}tblStyle") not in ("", "TableGrid")
        for row in _within(element, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            column = int(value(row, "{*}trPr/{*}gridBefore") or 0)
            rows.append([Cell((), column)] if column else [])
            for cell in _within(row, "tc"):
                merge = cell.find("{*}tcPr/{*}vMerge")
                if merge is None or attribute(merge, "val") == "restart" or column not in above:
                    header = styled or is_on(row, "{*}trPr/{*}tblHeader") or _is_bold(cell)
                    span = int(value(cell, "{*}tcPr/{*}gridSpan") or 1)
                    above[column] = Cell(list(self.blocks(cell)), span, header=header)
                rows[-1].append(above[column])
                column += above[column].columns
        return rows


def _xml(part: Part) -> Element:
    return etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _heading_styles(styles: list[Element]) -> Iterator[str]:
    """A style's id is in the author's language, but a built-in style's name is in English."""
    for style in styles:
        outlined = value(style, "{*}pPr/{*}outlineLvl") not in ("", "9")
        if outlined or _HEADING_STYLE.fullmatch(value(style, "{*}name")):
            yield attribute(style, "styleId")


def _within(parent: Element, *names: str) -> Iterator[Element]:
    """The nearest descendants of these names, through content controls and other wrappers."""
    for element in parent:
        if (name := name_of(element)) in names:
            yield element
        elif name not in _UNSEEN:
            yield from _within(element, *names)


def _is_withdrawn(run: Element) -> bool:
    """Hidden, or struck through."""
    looks = run.find("{*}rPr")
    marks = ("{*}vanish", "{*}strike", "{*}dstrike")
    return looks is not None and any(is_on(looks, mark) for mark in marks)


def _is_bold(element: Element) -> bool:
    runs = (run for run in element.iter("{*}r") if run.findtext("{*}t", "").strip())
    return all(is_on(run, "{*}rPr/{*}b") for run in runs)
