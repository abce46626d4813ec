"""Numbers, amounts and dates, read from text and compared by value."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from ibid_services.fact_check import units

_MOST_ROUNDING = 0.05
_MOST_PAST_A_BOUND = 0.25
_SMALL = 20

_DIGITS = (
    r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d)){1,5}(?:[.,]\d{1,9})?|\d{1,30}(?:[.,]\d{1,30}){0,6}"
)
_FIGURE = re.compile(
    rf"""(?P<iso>\b\d{{4}}-[01]\d-[0-3]\d(?!\d))
    | (?P<month>\b(?-i:{units.MONTH})\b)
    | (?:\b(?P<qualifier>{units.QUALIFIER})\s)?
      (?P<minus>(?<![^\s(])[-−])?
      (?:(?P<currency>{units.CURRENCY})\s?)?
      (?:(?P<digits>{_DIGITS})(?P<suffix>(?:st|nd|rd|th|['’]?s)\b)?
        | \b(?P<spelled>{units.SPELLED})\b)
      (?:[\s-]?(?P<scale>{units.SCALE}) | (?P<letter>(?-i:[kKMB]|m(?=\b)))\b)?
      (?:[\s-]?(?P<unit>{units.UNIT})(?![a-z²³2]))?""",
    re.IGNORECASE | re.VERBOSE,
)
# With "#" for the first figure. "From 3 to 5" is as often a change as a range.
_SPAN = re.compile(r"between # and |(?<!from )#\s?(?:[-–—]|to)", re.IGNORECASE)
_RANGE = re.compile(r"\s?(?:[-–—/]|to|and|or)\s?")


@dataclass(frozen=True)
class Figure:
    text: str
    start: int
    end: int
    value: float
    # The place of its last written digit: 100,000 for "1.2 million".
    step: float = 1
    scale: float = 1
    # What it measures, and the size of its unit: ("length", 1000) for kilometres.
    kind: str = ""
    size: float = 1
    # "about", "over" or "under".
    qualifier: str = ""
    spelled: bool = False
    # Whether it is one end of "3 to 5 million".
    in_range: bool = False
    # "1.200" is 1.2 in London and 1200 in Berlin.
    other_reading: float | None = None

    @property
    def minor(self) -> bool:
        """Whether a writer may have counted or translated it rather than read it."""
        return self.spelled or (not self.kind and self.value.is_integer() and self.value <= _SMALL)

    def follows_from(self, source: "Figure") -> bool:
        """Whether this is the source's figure, perhaps rounded or in another unit."""
        if self.kind == "decade" and source.kind == "year":
            return 0 <= source.value - self.value < 10
        if "month" in (self.kind, source.kind):
            return (self.kind, self.value) == (source.kind, source.value)
        if {self.kind, source.kind} & {"year", "decade"}:
            return self.value == source.value
        if self.kind and source.kind and self.kind != source.kind:
            return False
        ratio = source.size / self.size if self.kind and source.kind else 1
        if ratio == 1 and math.isclose(self.value, source.other_reading or source.value):
            return True
        # An estimate is not rounded again, unless it is large.
        loosely = not source.qualifier or abs(source.value) >= 1000 or ratio != 1
        return self._rounds(source.value * ratio, loosely, converted=ratio != 1) or (
            self.other_reading == source.value
        )

    def has_digits_of(self, source: "Figure") -> bool:
        """A table often gives its scale once, far from its figures."""
        scaled = (replace(source, value=source.value * 1000**power) for power in (1, 2, 3))
        return source.scale == 1 and self.scale > 1 and any(map(self.follows_from, scaled))

    def _rounds(self, exact: float, loosely: bool, converted: bool) -> bool:
        error, size = exact - self.value, abs(self.value)
        if math.isclose(exact, self.value):
            return True
        step = self.step
        if loosely and (self.qualifier or converted or size >= 1000):
            while size and round(size / step) % 10 == 0:  # its zeros may be mere padding
                step *= 10
        if loosely and self.qualifier in ("over", "under"):
            past = error if self.qualifier == "over" else -error
            return 0 <= past <= min(step, size * _MOST_PAST_A_BOUND)
        return abs(error) <= min(step / 2, size * _MOST_ROUNDING) * (1 + 1e-9)


def figures_in(text: str) -> list[Figure]:
    found = [figure for match in _FIGURE.finditer(text) for figure in _read(match)]
    for n, (low, high) in enumerate(pairwise(found.copy())):
        if _RANGE.fullmatch(text, low.end, high.start):
            low, high = _as_range(low, high)
            opening = text[max(0, low.start - len("between ")) : low.start]
            spans = _SPAN.search(f"{opening}#{text[low.end : high.start]}")
            if spans and low.kind == high.kind and low.value < high.value:
                low, high = replace(low, in_range=True), replace(high, in_range=True)
            found[n : n + 2] = low, high
    return found


def lacking(figures: Iterable[Figure], sources: Iterable[Figure]) -> list[Figure]:
    sources = list(sources)
    return [figure for figure in figures if not any(map(figure.follows_from, sources))]


def respelled(text: str, figures: list[Figure], sources: list[Figure]) -> str:
    """With its rounded or converted amounts as the source has them: a model cannot do the sums."""
    for figure in reversed(figures):
        origins = [source for source in sources if figure.follows_from(source)]
        differs = all((s.value, s.scale) != (figure.value, figure.scale) for s in origins)
        if origins and differs and not figure.in_range and figure.kind != "decade":
            text = text[: figure.start] + origins[0].text + text[figure.end :]
    return text


def _read(match: re.Match[str]) -> Iterator[Figure]:
    blank = Figure(match[0], *match.span(), value=0.0)
    if match["iso"]:
        for part, kind in zip(match["iso"].split("-"), ("year", "month", ""), strict=True):
            yield replace(blank, value=float(part), kind=kind)
    elif match["month"]:
        if match[0] != "May" or match.start() or re.match(r" \d", match.string[3:5]):
            yield replace(blank, value=units.month(match[0]), kind="month", spelled=True)
    elif match["digits"]:
        yield _with_units(_from_digits(blank, match["digits"]), match)
    elif match["scale"] or match["unit"] or match["spelled"].lower() not in units.OFTEN_NO_NUMBER:
        yield _with_units(
            replace(blank, value=units.spelled(match["spelled"]), spelled=True), match
        )


def _from_digits(blank: Figure, digits: str) -> Figure:
    groups = re.split("[.,]", re.sub(r"[^\d.,]", "", digits))
    marks = re.findall("[.,]", digits)
    whole = float("".join(groups))
    if not marks or (len(marks) > 1 and len(set(marks)) == 1):
        return replace(blank, value=whole)
    places = len(groups[-1])
    fraction = float(f"{''.join(groups[:-1])}.{groups[-1]}")
    if len(marks) > 1 or places != 3 or len(groups[0]) > 3 or not int(groups[0]):
        return replace(blank, value=fraction, step=10**-places)
    if marks == [","]:
        return replace(blank, value=whole, other_reading=fraction)
    return replace(blank, value=fraction, step=10**-places, other_reading=whole)


def _with_units(figure: Figure, match: re.Match[str]) -> Figure:
    kind, size = units.unit(match["currency"] or match["unit"] or "")
    scale = units.scale(match["scale"] or match["letter"] or "")
    if match["letter"] == "m" and not match["currency"] and not match["unit"]:
        (kind, size), scale = units.unit("m"), 1
    bare = not kind and scale == 1 and not match["minus"]
    if bare and re.fullmatch(r"1\d{3}|20\d\d", match["digits"] or ""):
        kind = "decade" if (match["suffix"] or "").endswith("s") else "year"
    qualifier = units.qualifier(match["qualifier"] or "")
    figure = replace(figure, kind=kind, size=size, qualifier=qualifier)
    return _scaled(figure, scale, sign=-1 if match["minus"] else 1)


def _scaled(figure: Figure, scale: float, sign: int = 1) -> Figure:
    other = figure.other_reading and figure.other_reading * scale * sign
    value, step = figure.value * scale * sign, figure.step * scale
    return replace(figure, value=value, step=step, scale=scale, other_reading=other)


def _as_range(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """Each end says what the other leaves out: "3 to 5 million", "1914–18"."""
    if low.kind == "year":
        if high.text.isdigit() and len(high.text) == 2 and high.value > low.value % 100:
            high = replace(high, value=low.value // 100 * 100 + high.value, kind="year")
        return low, high
    if low.scale == 1 and low.kind != "month" and low.value < high.value / high.scale:
        low = _scaled(low, high.scale)
    if not low.kind and high.kind not in ("year", "month", "decade"):
        low = replace(low, kind=high.kind, size=high.size)
    return low, high
