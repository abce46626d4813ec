"""What the protos say about each service and method."""

from importlib import import_module

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor

from ibid.services import SERVICES
from ibid.v1 import options_pb2


def describe(service: str) -> ServiceDescriptor:
    file = import_module(f"ibid.v1.{SERVICES[service]}_pb2").DESCRIPTOR
    (descriptor,) = file.services_by_name.values()
    assert isinstance(descriptor, ServiceDescriptor)
    return descriptor


def exposure(method: MethodDescriptor) -> options_pb2.Exposure:
    return method.GetOptions().Extensions[options_pb2.exposure]
