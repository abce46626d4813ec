"""JSON and JSON Lines. Each object becomes a block, with the path that leads to it."""

import json
from collections.abc import Iterator
from typing import TypeAlias

from ibid.v1.file_parse_pb2 import Block
from ibid_services.file_parse.document import Document
from ibid_services.file_parse.inline import paragraph

# Numbers stay as they were written.
Value: TypeAlias = "dict[str, Value] | list[Value] | str | bool | None"
_parse = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False).decode
_SMALL_OBJECT = 20


def read_json(text: str) -> Document | None:
    """None if the text is not JSON."""
    if not text[:1000].lstrip().startswith(("{", "[")):
        return None
    for pieces in ([text], text.split("\n")):
        try:
            return Document(_blocks([_parse(piece) for piece in pieces if piece.strip()], ""))
        except json.JSONDecodeError:
            continue
    return None


def _blocks(value: Value, path: str) -> Iterator[Block]:
    if _is_flat(value):
        yield paragraph(_named(path, value))
    elif isinstance(value, list):
        for item in value:
            yield from _blocks(item, path)
    elif isinstance(value, dict):
        members = dict(_members(value)) if any(map(_is_flat, value.values())) else value
        fields = (_named(key, item) for key, item in members.items() if _is_flat(item))
        if text := "; ".join(filter(None, fields)):
            yield paragraph(f"{path} › {text}" if path else text)
        for key, item in members.items():
            if not _is_flat(item):
                yield from _blocks(item, f"{path} › {key}" if path else key)


def _members(record: dict[str, Value]) -> Iterator[tuple[str, Value]]:
    """A small object within a record stays with it, and so with the name that says whose it is."""
    for key, item in record.items():
        if isinstance(item, dict) and len(item) <= _SMALL_OBJECT:
            yield from ((f"{key} › {name}", member) for name, member in _members(item))
        else:
            yield key, item


def _is_flat(value: Value) -> bool:
    if isinstance(value, list):
        return not any(isinstance(item, list | dict) for item in value)
    return not isinstance(value, dict)


def _named(name: str, value: Value) -> str:
    if value is None:  # in a list it is spelt out, since it holds a place there
        return ""
    items = value if isinstance(value, list) else [value]
    text = ", ".join(item.strip() if isinstance(item, str) else json.dumps(item) for item in items)
    return f"{name}: {text}" if name and text else text
