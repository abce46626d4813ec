import pytest

from tests.gateway.http.door import client, door_to
from tests.stack import OWNER_KEY, running


@pytest.fixture(scope="module")
async def host(testbed, tmp_path_factory):
    variables = testbed.one_model() | {"IBID_REQUESTS_PER_ADDRESS": "10000"}
    async with running(tmp_path_factory.mktemp("home"), **variables) as host:
        yield host


@pytest.fixture(scope="module")
async def owner(host, tmp_path_factory):
    """The owner's client of the whole product."""
    async with (
        door_to(host, tmp_path_factory.mktemp("door")) as url,
        client(url, OWNER_KEY) as owner,
    ):
        yield owner
