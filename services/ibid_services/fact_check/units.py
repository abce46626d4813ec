"""The words that go with numbers: scales, units, months, and numbers spelled out."""

import re
from collections.abc import Iterable

_SCALES = {
    r"hundred\b": 1e2,
    r"(?:thousand|tausend|mil|mille|тыс\w*)\b|k\b(?<=\dk)|千(?![万米克瓦])": 1e3,
    r"[万萬]": 1e4,
    r"lakhs?\b": 1e5,
    r"mil millones\b|(?:billions?|bn|mill?[ij]ard\w*|mrd|bilh\w+|млрд|миллиард\w*)\b|十亿": 1e9,
    r"(?:mill?[ijyh]?[oóõã][neo]\w*|mn|mio|млн|миллион\w*)\b|百万": 1e6,
    r"crores?\b|千万": 1e7,
    r"(?:trillions?|tn|трлн)\b|万亿|兆(?!瓦)": 1e12,
    r"[亿億]": 1e8,
}
_SCALE_LETTERS = {"k": 1e3, "m": 1e6, "b": 1e9}

_UNITS: dict[str, dict[str, float]] = {
    "points": {"percentage points?": 1, "basis points?": 0.01},
    "percent": {"[%％]|per ?cent|prozent|por ciento": 1},
    "dollars": {r"(?:US)?\$|USD|(?:US )?dollars?": 1},
    "euros": {"€|EUR|euros?": 1},
    "sterling": {"£|GBP|pounds sterling": 1},
    "yen": {"¥|JPY|yen|yuan": 1},
    "area": {
        "km[²2]|(?:square|sq) (?:kilomet(?:er|re)s?|km)": 1e6,
        "(?:square|sq) (?:miles?|mi)": 2589988,
        "m[²2]|square met(?:er|re)s?": 1,
        "hectares?|ha": 1e4,
        "acres?": 4046.86,
    },
    "speed": {"km/h|kilomet(?:er|re)s per hour": 1, "mph|miles per hour": 1.609344},
    "length": {
        "km|kilomet(?:er|re)s?": 1000,
        "cm|centimet(?:er|re)s?": 0.01,
        "mm|millimet(?:er|re)s?": 0.001,
        "miles?|mi": 1609.344,
        "met(?:er|re)s?|m": 1,
        "feet|foot|ft": 0.3048,
        "inch(?:es)?": 0.0254,
    },
    "mass": {
        "kg|kilograms?": 1,
        "mg|milligrams?": 1e-6,
        "[µμ]g|mcg|micrograms?": 1e-9,
        "grams?|(?-i:g)": 0.001,
        "(?:metric )?ton(?:ne)?s?": 1000,
        "lbs?": 0.453592,
    },
    "volume": {"lit(?:er|re)s?": 1, "ml|millilit(?:er|re)s?": 0.001, "gallons?": 3.78541},
    "time": {
        "seconds?": 1,
        "minutes?": 60,
        "hours?": 3600,
        "days?": 86400,
        "weeks?": 604800,
        "months?": 2629800,
        "years?": 31557600,
        "decades?": 315576000,
    },
    "energy": {"kWh": 1, "MWh": 1e3, "GWh": 1e6, "TWh": 1e9},
    "power": {"kW|kilowatts?": 1, "MW|megawatts?": 1e3, "GW|gigawatts?": 1e6},
    "data": {"kB|kilobytes?": 1, "MB|megabytes?": 1e3, "GB|gigabytes?": 1e6, "TB|terabytes?": 1e9},
    "celsius": {"° ?C|degrees Celsius": 1},
    "fahrenheit": {"° ?F|degrees Fahrenheit": 1},
}
_QUALIFIERS = {
    "about|around|roughly|approximately|nearly|almost|some|estimated|close to": "about",
    "more than|over|at least|above|exceed(?:s|ed|ing)?": "over",
    "less than|fewer than|under|at most|below|up to|can reach|as (?:much|many|high) as": "under",
}

_MONTHS = "January February March April May June July August September October November December"
_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_BELOW_TWENTY = {word: n for row in (_ONES, _ORDINALS) for n, word in enumerate(row.split())}
_SPELLED = _BELOW_TWENTY | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)} | {"a": 1}


def _any_of(patterns: Iterable[str]) -> str:
    return "|".join(patterns).replace(" ", r"\s")


SCALE = _any_of(_SCALES)
UNIT = _any_of(pattern for sizes in _UNITS.values() for pattern in sizes)
CURRENCY = r"(?:US)?\$|[€£¥]|\b(?:USD|EUR|GBP|JPY)"
QUALIFIER = _any_of(_QUALIFIERS)
MONTH = _any_of([*_MONTHS.split(), r"(?:Sept|Jan|Feb|Mar|Apr|Aug|Sep|Oct|Nov|Dec)(?=\.? \d)"])
SPELLED = (
    rf"(?:{_any_of(_TENS.split())})(?:-(?:{_any_of(_BELOW_TWENTY)}))?|{_any_of(_BELOW_TWENTY)}"
    r"|a(?=\s(?:hundred|thousand|million|billion))"
)
OFTEN_NO_NUMBER = ("a", "one", "first", "second")


def scale(word: str) -> float:
    sizes = (size for pattern, size in _SCALES.items() if _is(pattern, word))
    return _SCALE_LETTERS.get(word.lower()) or next(sizes, 1)


def unit(word: str) -> tuple[str, float]:
    """What the unit measures, and its size."""
    known = ((k, size) for k, sizes in _UNITS.items() for p, size in sizes.items() if _is(p, word))
    return next(known, ("", 1)) if word else ("", 1)


def qualifier(words: str) -> str:
    return next((name for pattern, name in _QUALIFIERS.items() if _is(pattern, words)), "")


def month(name: str) -> float:
    return next(float(n) for n, full in enumerate(_MONTHS.split(), 1) if full.startswith(name))


def spelled(words: str) -> float:
    return float(sum(_SPELLED.get(word, 0) for word in words.lower().split("-")))


def _is(pattern: str, words: str) -> bool:
    return bool(words and re.fullmatch(pattern, " ".join(words.split()), re.IGNORECASE))
