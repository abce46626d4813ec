"""DOCX as a reader sees it with every tracked change accepted.

python-docx opens the package. Its own paragraphs leave out tables, notes, text boxes and tracked
insertions, so the XML is walked here.
"""

import io
import re
from collections.abc import Iterator
from typing import TypeAlias

from docx.opc.constants import RELATIONSHIP_TYPE as RELATION
from docx.opc.package import OpcPackage
from docx.opc.part import Part
from lxml import etree

from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import Document, Job, raised
from ibid_services.file_parse.inline import Runs
from ibid_services.file_parse.tables import Cell, table

Element: TypeAlias = etree._Element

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

    styles = {name for part in parts(RELATION.STYLES) for name in _heading_styles(_xml(part))}

    notes: dict[tuple[str, str], int] = {}

    def blocks(parts: list[Part]) -> list[Block]:
        return [block for part in parts for block in _Walk(part, styles, notes).blocks(_xml(part))]

    body = blocks([main, *parts(RELATION.FOOTNOTES, RELATION.ENDNOTES)])
    margins = {block.text: block for block in blocks(parts(RELATION.HEADER, RELATION.FOOTER))}
    body += [block for text, block in margins.items() if not text.isdecimal()]
    # python-docx invents properties for a file that has none.
    if all(relation.reltype != RELATION.CORE_PROPERTIES for relation in package.rels.values()):
        return Document(body)
    properties = package.core_properties
    saved = properties.modified or properties.created
    return Document(body, properties.title, saved.date().isoformat() if saved else "")


class _Walk:
    def __init__(
        self, part: Part, heading_styles: set[str], notes: dict[tuple[str, str], int]
    ) -> None:
        self._part, self._heading_styles = part, heading_styles
        self._notes = notes  # each note's number, by its kind and id, in order of first mention
        self._runs = Runs()
        self._field = (0, "")  # where the open field's text starts, and its instruction

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in _within(parent, "p", "tbl", "footnote", "endnote"):
            if _name(element) in ("footnote", "endnote"):
                yield from self._note(element)
                continue
            if _name(element) == "tbl":
                yield from self._runs.flush()
                yield from table(self._rows(element))
                continue
            boxes = list(self._read_runs(element))
            # A paragraph whose end was deleted runs on into the next.
            if element.find("{*}pPr/{*}rPr/{*}del") is None:
                yield from self._runs.flush(heading=self._is_heading(element))
            for box in boxes:
                yield from _Walk(self._part, self._heading_styles, self._notes).blocks(box)
        yield from self._runs.flush()

    def _note(self, note: Element) -> Iterator[Block]:
        """Notes are marked as in Markdown. One that nothing refers to is not shown in Word."""
        if number := self._notes.get((_name(note), _get(note, "id"))):
            self._runs.parts.append(f"[^{number}]: ")
            yield from self.blocks(note)

    def _read_runs(self, parent: Element) -> Iterator[Element]:
        """Gathers the text, and yields the text boxes that are anchored in it."""
        parts = self._runs.parts
        for element in parent:
            name, start = _name(element), len(parts)
            if name == "t":
                parts.append(element.text or "")
            elif name in _CHARACTERS:
                parts.append(_CHARACTERS[name])
            elif name in ("footnoteReference", "endnoteReference"):
                note = name.removesuffix("Reference"), _get(element, "id")
                parts.append(f"[^{self._notes.setdefault(note, len(self._notes) + 1)}]")
            elif name == "txbxContent":
                yield element
            elif name in ("fldChar", "instrText"):
                self._follow_field(element)
            elif name not in _UNSEEN and not _is_on(element, "{*}rPr/{*}vanish"):
                yield from self._read_runs(element)
                if name == "hyperlink" and (target := self._part.rels.get(_get(element, "id"))):
                    self._runs.link(start, target.target_ref)
                elif name == "sup" or _value(element, "{*}rPr/{*}vertAlign") == "superscript":
                    parts[start:] = [raised("".join(parts[start:]))]

    def _follow_field(self, element: Element) -> None:
        """Word also writes a link as a field: begin, instruction, text, end."""
        start, instruction = self._field
        match _get(element, "fldCharType"):
            case "begin":
                self._field = len(self._runs.parts), ""
            case "end":
                if link := _LINK_FIELD.search(instruction):
                    self._runs.link(start, link[1])
                self._field = 0, ""
            case _:
                self._field = start, instruction + (element.text or "")

    def _is_heading(self, paragraph: Element) -> bool:
        if _value(paragraph, "{*}pPr/{*}pStyle") in self._heading_styles:
            return True
        text = "".join(self._runs.parts).strip()
        is_short = len(text) <= _HEADING_CHARACTERS and not text.endswith(
            (".", "!", ",", ":", "。")
        )
        return is_short and _is_bold(paragraph)

    def _rows(self, element: Element) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        above: dict[int, Cell] = {}
        styled = _get(element.find("{*}tblPr/{*}tblLook"), "firstRow") == "1"
        styled &= _value(element, "{*}tblPr/{*}tblStyle") not in ("", "TableGrid")
        for row in _within(element, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            column = int(_value(row, "{*}trPr/{*}gridBefore") or 0)
            rows.append([Cell((), column)] if column else [])
            for cell in _within(row, "tc"):
                merge = cell.find("{*}tcPr/{*}vMerge")
                if merge is None or _get(merge, "val") == "restart" or column not in above:
                    header = styled or _is_on(row, "{*}trPr/{*}tblHeader") or _is_bold(cell)
                    span = int(_value(cell, "{*}tcPr/{*}gridSpan") or 1)
                    above[column] = Cell(list(self.blocks(cell)), span, header=header)
                rows[-1].append(above[column])
                column += above[column].columns
        return rows


def _xml(part: Part) -> Element:
    return etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _heading_styles(styles: Element) -> Iterator[str]:
    """A style's id is in the author's language, but a built-in style's name is in English."""
    for style in styles.iterfind("{*}style"):
        outlined = _value(style, "{*}pPr/{*}outlineLvl") not in ("", "9")
        if outlined or _HEADING_STYLE.fullmatch(_value(style, "{*}name")):
            yield _get(style, "styleId")


def _within(parent: Element, *names: str) -> Iterator[Element]:
    """The nearest descendants of these names, through content controls and other wrappers."""
    for element in parent:
        if (name := _name(element)) in names:
            yield element
        elif name not in _UNSEEN:
            yield from _within(element, *names)


def _is_bold(element: Element) -> bool:
    runs = (run for run in element.iter("{*}r") if run.findtext("{*}t", "").strip())
    return all(_is_on(run, "{*}rPr/{*}b") for run in runs)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _get(element: Element | None, attribute: str) -> str:
    items = () if element is None else element.items()
    return next((value for key, value in items if key.endswith(f"}}{attribute}")), "")


def _value(element: Element, path: str) -> str:
    return _get(element.find(path), "val")


def _is_on(element: Element, path: str) -> bool:
    switch = element.find(path)
    return switch is not None and _get(switch, "val") not in ("0", "false", "off")
