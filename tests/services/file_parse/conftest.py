import pytest

from tests.stack import running


@pytest.fixture(scope="module")
async def host(tmp_path_factory):
    async with running(tmp_path_factory.mktemp("home"), ["file_parse"]) as host:
        yield host
