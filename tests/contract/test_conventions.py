"""What every method of the contract has in common, read from the descriptors."""

import pytest
from google.protobuf.descriptor_pb2 import MethodOptions

from ibid.rpc.contract import describe, exposure
from ibid.services import SERVICES

PUBLIC = [m for name in SERVICES for m in describe(name).methods if exposure(m).access]


def test_only_the_five_public_services_take_a_users_credential():
    names = ("orchestrator", "library", "fact_check", "file_parse", "accounts")
    assert {method.containing_service for method in PUBLIC} == set(map(describe, names))


@pytest.mark.parametrize("method", PUBLIC, ids=lambda method: method.name)
def test_a_public_method_is_named_and_paged_as_the_aips_say(method):
    assert method.input_type.name == f"{method.name}Request"
    if method.name.startswith(("Get", "List")):
        assert method.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS
    asks, answers = method.input_type.fields_by_name, method.output_type.fields_by_name
    assert ("page_size" in asks) == ("page_token" in asks) == ("next_page_token" in answers)
