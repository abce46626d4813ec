"""What holds for every test."""

import pytest

from tests.gateway.http.door import client, door_to
from tests.postgres import running_postgres
from tests.stack import OWNER_KEY
from tests.testbed import running_testbed


@pytest.fixture(scope="module")
async def testbed():
    async with running_testbed() as bed:
        yield bed


@pytest.fixture
async def bed(testbed):
    await testbed.reset()
    return testbed


@pytest.fixture(scope="session")
def postgres():
    """Shared, so a test that stops its server starts one of its own."""
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def storage(request):
    """The variables for an empty database of each kind."""
    if request.param == "sqlite":
        return {}
    return {"IBID_DATABASE_URL": request.getfixturevalue("postgres").new_database()}


@pytest.fixture(scope="module")
async def owner(host, tmp_path_factory):
    """The owner's client of the `host` that a folder's fixtures provide."""
    async with (
        door_to(host, tmp_path_factory.mktemp("door")) as url,
        client(url, OWNER_KEY) as owner,
    ):
        yield owner


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--chaos-runs", type=int, default=4, help="how many runs the chaos test makes")
    parser.addoption("--real-model", metavar="PROVIDER/ID", help="for e2e/test_real_model.py")


def pytest_ignore_collect(collection_path, config):
    if collection_path.name == "test_real_model.py" and not config.getoption("--real-model"):
        return True
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_skipped((yield), collector.config)


def _failed_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report
