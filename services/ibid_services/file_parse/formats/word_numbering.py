"""The numbers of clauses and headings, which Word works out as it draws them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ibid_services.file_parse.formats.word_xml import Element, attribute, is_on, value

_LEVELS = 9
_LARGEST_SPELT = 4000
_ROMAN = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)


class _Level(NamedTuple):
    start: int = 1
    form: str = "none"
    pattern: str = ""  # such as `%1.%2`
    arabic: bool = False  # whether it shows the levels above it in digits


class _List(NamedTuple):
    # Lists of one definition count on from each other, unless one restarts.
    definition: str
    levels: dict[int, _Level]
    restarts: dict[int, int]


class Numbering:
    """Is shown a document's paragraphs in order."""

    def __init__(self, numberings: Iterable[Element], styles: Iterable[Element]) -> None:
        self._lists = {name: each for root in numberings for name, each in _lists(root).items()}
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)

    def label(self, paragraph: Element) -> str:
        """Empty for a bullet, as for a paragraph that is in no list."""
        if not (listed := self._lists.get(self._inherited(paragraph, "numId"))):
            return ""
        depth = int(self._inherited(paragraph, "ilvl") or 0)
        level, counts = listed.levels.get(depth, _Level()), self._counts[listed.definition]
        counts[depth] = listed.restarts.pop(depth, counts.get(depth, level.start - 1) + 1)
        for deeper in range(depth + 1, _LEVELS):
            counts.pop(deeper, None)

        def number(place: re.Match[str]) -> str:
            shown = listed.levels.get(above := int(place[1]) - 1, _Level())
            count = counts.setdefault(above, shown.start)
            return str(count) if level.arabic and above < depth else _spelt(count, shown.form)

        return "" if level.form in ("bullet", "none") else re.sub(r"%(\d)", number, level.pattern)

    def _inherited(self, paragraph: Element, name: str) -> str:
        holder, style = paragraph, value(paragraph, "{*}pPr/{*}pStyle")
        for _ in range(_LEVELS):  # styles may be based on each other in a circle
            found = value(holder, f"{{*}}pPr/{{*}}numPr/{{*}}{name}")
            if found or style not in self._styles:
                return found
            holder = self._styles[style]
            style = value(holder, "{*}basedOn")
        return ""


def _lists(numbering: Element) -> dict[str, _List]:
    definitions = {
        attribute(each, "abstractNumId"): _levels(each)
        for each in numbering.iterfind("{*}abstractNum")
    }
    lists = {}
    for each in numbering.iterfind("{*}num"):
        definition = value(each, "{*}abstractNumId")
        restarts = {
            int(attribute(override, "ilvl")): int(start)
            for override in each.iterfind("{*}lvlOverride")
            if (start := value(override, "{*}startOverride"))
        }
        levels = definitions.get(definition, {}) | _levels(each)
        lists[attribute(each, "numId")] = _List(definition, levels, restarts)
    return lists


def _levels(parent: Element) -> dict[int, _Level]:
    return {
        int(attribute(level, "ilvl") or 0): _Level(
            int(value(level, "{*}start") or 0),
            value(level, "{*}numFmt"),
            value(level, "{*}lvlText"),
            is_on(level, "{*}isLgl"),
        )
        for level in parent.iter("{*}lvl")
    }


def _spelt(count: int, form: str) -> str:
    if form == "decimalZero":
        return f"{count:02}"
    if not (0 < count < _LARGEST_SPELT and form.endswith(("Letter", "Roman"))):
        return str(count)
    text = ""
    if form.endswith("Letter"):  # z is followed by aa, and then bb
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    else:
        for worth, numeral in _ROMAN:
            times, count = divmod(count, worth)
            text += numeral * times
    return text.upper() if form.startswith("upper") else text
