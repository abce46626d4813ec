"""The RPCs that the protos offer over HTTP: the source of the routes and of their description."""

import re
from dataclasses import dataclass
from functools import cache

from google.protobuf.descriptor import FieldDescriptor, MethodDescriptor

from ibid.rpc.contract import describe, exposure
from ibid.services import SERVICES
from ibid.v1.options_pb2 import Exposure

MOST_FILES = 200


@dataclass(frozen=True)
class Operation:
    service: str
    method: MethodDescriptor
    verb: str
    path: str
    access: "Exposure.Access.ValueType"

    @property
    def public(self) -> bool:
        return self.access == Exposure.ANYONE

    @property
    def has_body(self) -> bool:
        return self.verb in ("POST", "PUT")

    @property
    def status(self) -> int:
        """A new run has been accepted, and not yet done."""
        return 202 if self.method.name == "CreateRun" else 200

    @property
    def path_fields(self) -> list[FieldDescriptor]:
        fields = self.method.input_type.fields_by_name
        return [fields[name] for name in re.findall(r"{(\w+)}", self.path)]

    @property
    def other_fields(self) -> list[FieldDescriptor]:
        """They come in the body if there is one, and else in the query."""
        return [each for each in self.method.input_type.fields if each not in self.path_fields]

    @property
    def is_upload(self) -> bool:
        return bool(self.method.client_streaming)

    @property
    def takes_many_files(self) -> bool:
        return self.method.output_type.name == "Document"

    @property
    def is_event_stream(self) -> bool:
        return self.method.output_type.name == "Event"

    @property
    def is_download(self) -> bool:
        return self.method.output_type.name == "Export"


@cache
def operations() -> list[Operation]:
    found = []
    for service in SERVICES:
        for method in describe(service).methods:
            if (offered := exposure(method)).http:
                verb, path = offered.http.split()
                found.append(Operation(service, method, verb, path, offered.access))
    return found
