"""JSON Schemas for proto messages, described by the protos' own comments."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from ibid_gateway.http.failures import Json

REFERENCE = "#/components/schemas/{model}"

_SCALARS: dict[int, Json] = {
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BYTES: {"type": "string", "contentEncoding": "base64"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_INT64: {"type": "string", "format": "int64"},
    FieldDescriptor.TYPE_FLOAT: {"type": "number", "format": "float"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number", "format": "double"},
}
_WELL_KNOWN: dict[str, Json] = {
    "google.protobuf.Empty": {"type": "object"},
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
}
_NAMED_PARTS = {"service", "method", "message_type", "nested_type", "field", "enum_type", "value"}


def comment(full_name: str) -> str:
    return _comments().get(full_name, "")


class Schemas:
    """Collects each message that is referred to."""

    def __init__(self) -> None:
        self.components: Json = {}

    def message(self, kind: Descriptor) -> Json:
        if kind.full_name in _WELL_KNOWN:
            return _WELL_KNOWN[kind.full_name]
        name = kind.full_name.removeprefix("ibid.v1.")
        if name not in self.components:
            self.components[name] = {"description": comment(kind.full_name)}
            self.components[name] |= self.object_of(kind.fields)
        return {"$ref": REFERENCE.format(model=name)}

    def object_of(self, fields: Iterable[FieldDescriptor]) -> Json:
        return {"type": "object", "properties": {each.name: self.field(each) for each in fields}}

    def body(self, fields: list[FieldDescriptor]) -> Json:
        required = [each.name for each in fields if comment(each.full_name).startswith("Required.")]
        return self.object_of(fields) | {"required": required, "additionalProperties": False}

    def field(self, field: FieldDescriptor) -> Json:
        if field.message_type:
            schema = self.message(field.message_type)
        else:
            schema = self._enum(field.enum_type) if field.enum_type else _SCALARS[field.type]
        if field.is_repeated:
            schema = {"type": "array", "items": schema}
        return schema | {"description": comment(field.full_name)}

    def _enum(self, kind: EnumDescriptor) -> Json:
        name, values = kind.full_name.removeprefix("ibid.v1."), list(kind.values_by_name)
        meanings = "\n".join(f"- `{v}`: {comment(f'{kind.full_name}.{v}')}" for v in values)
        description = f"{comment(kind.full_name)}\n\n{meanings}"
        self.components[name] = {"type": "string", "enum": values, "description": description}
        return {"$ref": REFERENCE.format(model=name)}


@cache
def _comments() -> dict[str, str]:
    """Generated code drops the comments, so they are read from what protoc left beside it."""
    described = FileDescriptorSet.FromString((files("ibid.v1") / "described.binpb").read_bytes())
    comments = {}
    for file in described.file:
        written = {tuple(at.path): at.leading_comments for at in file.source_code_info.location}
        for name, path in _parts(file, file.package, ()):
            comments[name] = " ".join(written.get(path, "").split())
    return comments


def _parts(parent: Any, name: str, path: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """A location's path is a field number and an index for each step down from the file."""
    for field, parts in parent.ListFields():
        if field.name in _NAMED_PARTS:
            for index, part in enumerate(parts):
                found = f"{name}.{part.name}", (*path, field.number, index)
                yield found
                yield from _parts(part, *found)
