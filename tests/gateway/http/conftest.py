import pytest

from tests.stack import running


@pytest.fixture(scope="module")
async def host(testbed, tmp_path_factory):
    variables = testbed.one_model() | {"IBID_REQUESTS_PER_ADDRESS": "10000"}
    async with running(tmp_path_factory.mktemp("home"), **variables) as host:
        yield host
