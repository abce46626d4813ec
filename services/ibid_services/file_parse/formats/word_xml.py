"""Looking things up in WordprocessingML, whose namespaces differ between its two standards."""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str) -> str:
    items = () if element is None else element.items()
    return next((value for key, value in items if key.endswith(f"}}{name}")), "")


def value(element: Element, path: str) -> str:
    return attribute(element.find(path), "val")


def is_on(element: Element, path: str) -> bool:
    switch = element.find(path)
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")
