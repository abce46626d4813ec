"""What a spreadsheet shows around its numbers. calamine gives 0.125 where a reader sees 12.5%."""

import io
import json
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import office_oxide
from lxml import etree

from ibid.text.rows import spread

_CURRENCY = re.compile(r"(?<=\[\$)[^-\]]+|(?:\b[A-Z]{1,2})?(?<!\[)\$|[¢-¥₠-⃀]")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_REFERENCE = re.compile(r"([A-Z]+)(\d+)")
_UNCALCULATED = re.compile(rb"(?:</(?:\w+:)?f>|<f\b[^<>]*/>)\s*(?:</c>|<v ?/>|<v></v>)")
_PARSER = etree.XMLParser(resolve_entities=False)


class Format(NamedTuple):
    """It never rounds, so no digit is lost to a narrow column."""

    scale: int = 1
    percent: bool = False
    currency: str = ""
    digits: int = 0  # of a code that keeps its leading zeros

    def shown(self, number: float) -> str:
        # A spreadsheet keeps 15 digits.
        text = f"{abs(number) * self.scale:0{self.digits or ''}.15g}"
        sign, space = "-" if number < 0 else "", " " if self.currency.isalpha() else ""
        return f"{sign}{self.currency}{space}{text}{'%' if self.percent else ''}"


PLAIN = Format()


@dataclass
class SheetFormats:
    # By row and column, counted from 0. Plain cells are left out.
    cells: defaultdict[int, dict[int, Format]] = field(default_factory=lambda: defaultdict(dict))
    # Programs that write formulas often leave it to Excel to work out their values.
    uncalculated: bool = False


def formats_of(data: bytes) -> Callable[[str], SheetFormats]:
    """By the sheet's name."""
    if not data.startswith(b"PK"):
        return _of_old_workbook(data).__getitem__
    package = zipfile.ZipFile(io.BytesIO(data))
    if "xl/workbook.xml" not in package.namelist():  # XLSB or ODS
        return formats_unknown
    paths, styles = _sheet_paths(package), dict(_styles(package))
    return lambda name: _of_sheet(package.read(paths[name]), styles)


def formats_unknown(sheet: str) -> SheetFormats:
    return SheetFormats()


def _format(code: str) -> Format:
    code = code.partition(";")[0]
    currency = _CURRENCY.search(code)
    digits = len(code) if re.fullmatch("00+", code) else 0
    scale = 100 if "%" in _LITERAL.sub("", code) else 1  # a quoted sign only stands there
    return Format(scale, "%" in code, currency[0] if currency else "", digits)


def _sheet_paths(package: zipfile.ZipFile) -> dict[str, str]:
    relations = etree.fromstring(package.read("xl/_rels/workbook.xml.rels"), _PARSER)
    targets = {each.get("Id"): each.get("Target", "") for each in relations}
    return {
        sheet.get("name", ""): posixpath.join("xl", targets[value]).lstrip("/")
        for sheet in etree.fromstring(package.read("xl/workbook.xml"), _PARSER).iter("{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and value in targets
    }


def _styles(package: zipfile.ZipFile) -> Iterator[tuple[str, Format]]:
    if "xl/styles.xml" not in package.namelist():
        return
    styles = etree.fromstring(package.read("xl/styles.xml"), _PARSER)
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {each.get("numFmtId", ""): each.get("formatCode", "") for each in own}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        if (found := _format(codes.get(style.get("numFmtId", ""), ""))) != PLAIN:
            yield str(number), found


def _of_sheet(xml: bytes, styles: dict[str, Format]) -> SheetFormats:
    found = SheetFormats()
    # Excel saves a formula that yields no text with an empty value, and marks the cell as text.
    found.uncalculated = any(
        b't="str"' not in xml[xml.rfind(b"<c ", 0, gap.start()) : gap.start()]
        for gap in _UNCALCULATED.finditer(xml)
    )
    if not styles:
        return found
    for _, row in etree.iterparse(io.BytesIO(xml), tag="{*}row", resolve_entities=False):
        for cell in row:
            style = styles.get(cell.get("s", "0"))
            if style and (place := _REFERENCE.fullmatch(cell.get("r", ""))):
                found.cells[int(place[2]) - 1][_column(place[1])] = style
        row.clear()
    return found


def _column(letters: str) -> int:
    return sum(26**n * (ord(letter) - 64) for n, letter in enumerate(reversed(letters))) - 1


def _of_old_workbook(data: bytes) -> defaultdict[str, SheetFormats]:
    """office-oxide gives each cell of an XLS file as it is shown, signs and all."""
    sheets: defaultdict[str, SheetFormats] = defaultdict(SheetFormats)
    with office_oxide.Document.from_bytes(data, "xls") as file:
        if not re.search(f"%|{_CURRENCY.pattern}", file.plain_text()):
            return sheets
        tree = json.loads(file.to_ir_json(), object_hook=_text_alone)
    for section in tree["sections"]:
        tables = (each for each in section["elements"] if isinstance(each, dict) and "rows" in each)
        rows = (row["cells"] for row in next(tables, {"rows": []})["rows"])
        for number, row in enumerate(spread(rows)):
            for column, text in enumerate(row):
                if (found := _format(text)._replace(digits=0)) != PLAIN:
                    sheets[section["title"]].cells[number][column] = found
    return sheets


def _text_alone(node: dict[str, Any]) -> Any:
    """As they are parsed, since a cell's whole tree would take a kilobyte."""
    if "content" in node:
        text = "".join(part for part in node["content"] if isinstance(part, str))
        return (text, node["col_span"], node["row_span"]) if "col_span" in node else text
    return node.get("text", node)
