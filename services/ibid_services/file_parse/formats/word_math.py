"""Word's equations on one line. Their text alone would turn a half into 12."""

import re

from ibid.text.superscripts import raised
from ibid_services.file_parse.formats.word_xml import Element, attribute, name_of

_SIMPLE = re.compile(r"[\w.]*|\([^()]*\)")


def linear(element: Element) -> str:
    def part(name: str) -> str:
        return "".join(map(linear, element.iterfind(f"{{*}}{name}")))

    def sign(name: str, default: str) -> str:
        found = element.find(f"*/{{*}}{name}")
        return default if found is None else attribute(found, "val")

    match name_of(element):
        case "t":
            return element.text or ""
        case "del":
            return ""
        case "f":
            return f"({_grouped(part('num'))}/{_grouped(part('den'))})"
        case "rad":
            return f"{raised(part('deg'))}√({part('e')})"
        case "d":
            inside = sign("sepChr", "|").join(map(linear, element.iterfind("{*}e")))
            return sign("begChr", "(") + inside + sign("endChr", ")")
        case "nary":
            return f"{sign('chr', '∫')}{part('sub')}{part('sup')} {part('e')}"
        case "sup" | "sub" | "lim" as place:
            text = _inside(element)
            if not text or (place == "sup" and raised(text) != text):
                return raised(text)
            return ("^" if place == "sup" else "_") + _grouped(text)
        case "mr" | "eqArr":
            return ", ".join(map(linear, element.iterfind("{*}e"))) + "; "
    return _inside(element)


def _inside(element: Element) -> str:
    return "".join(map(linear, element))


def _grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text) else f"({text})"
