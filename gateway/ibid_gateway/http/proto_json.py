"""The protos' JSON form: snake_case, defaults printed, and enums in any letter case."""

from collections.abc import Mapping
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from ibid.errors import InvalidInput
from ibid_gateway.http.failures import SEE_DOCS, Json


def to_json(message: Message) -> Json:
    return json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


def from_json(kind: Descriptor, fields: Mapping[str, Any]) -> Message:
    try:
        return json_format.ParseDict(_tidied(kind, fields), GetMessageClass(kind)())
    except (json_format.ParseError, ValueError, OverflowError) as error:
        # The library quotes the input, which may be long, or half of a surrogate pair.
        problem = str(error).partition("\n")[0][:300].encode(errors="replace").decode()
        raise InvalidInput(f"{problem.rstrip('.')}.", SEE_DOCS) from None


def _tidied(kind: Descriptor, fields: Mapping[str, Any]) -> Json:
    tidied = {}
    for name, value in fields.items():
        if not (field := kind.fields_by_name.get(name) or kind.fields_by_camelcase_name.get(name)):
            known = ", ".join(kind.fields_by_name) or "none"
            raise InvalidInput(f"There is no field {name[:80]!r}.", f"The fields are: {known}.")
        if field.is_repeated and isinstance(value, list):
            tidied[field.name] = [_tidied_value(field, item) for item in value]
        else:
            tidied[field.name] = _tidied_value(field, value)
    return tidied


def _tidied_value(field: FieldDescriptor, value: Any) -> Any:
    if value is None:
        return None
    if field.enum_type:
        # Left to itself, the library would take any number as a value.
        names = field.enum_type.values_by_name
        if isinstance(value, str) and value.upper() in names:
            return value.upper()
        choices = ", ".join(name for name in names if not name.endswith("_UNSPECIFIED"))
        raise InvalidInput(f"`{field.name}` cannot be {value!r:.80}.", f"Use one of {choices}.")
    if field.message_type and field.message_type.file.package == "ibid.v1":
        if not isinstance(value, dict):
            raise InvalidInput(f"`{field.name}` cannot be {value!r:.80}.", SEE_DOCS)
        return _tidied(field.message_type, value)
    return value
