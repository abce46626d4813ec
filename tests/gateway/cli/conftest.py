import pytest

from tests.gateway.cli.shell import Shell
from tests.testbed import running_testbed


@pytest.fixture(scope="package")
async def testbed():
    async with running_testbed() as bed:
        yield bed


@pytest.fixture
async def bed(testbed):
    await testbed.reset()
    return testbed


@pytest.fixture
def shell(tmp_path):
    """With an empty data folder, no model and no web."""
    return Shell(tmp_path)
