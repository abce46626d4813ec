import pytest

from tests.services.fact_check.writer import Writer
from tests.stack import running


@pytest.fixture(scope="session")
async def writer(tmp_path_factory):
    async with running(tmp_path_factory.mktemp("home"), ["fact_check"]) as host:
        yield Writer(host.peers)
