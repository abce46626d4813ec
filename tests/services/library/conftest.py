"""Every test here runs twice: on SQLite, and on PostgreSQL."""

from uuid import uuid4

import pytest

from ibid_services.host import open_database
from tests.services.library.user import SERVICES, User
from tests.stack import running, settings_for


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def installation(request, tmp_path_factory):
    """The home and variables of hosts that share one database."""
    home, variables = tmp_path_factory.mktemp("library"), {"IBID_FILE_MAX_MEGABYTES": "2"}
    if request.param == "postgresql":
        variables["IBID_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    return home, variables


@pytest.fixture(scope="session")
async def host(installation):
    home, variables = installation
    async with running(home, SERVICES, **variables) as host:
        yield host


@pytest.fixture(scope="session")
async def replica(installation):
    home, variables = installation
    async with running(home, SERVICES, **variables) as host:
        yield host


@pytest.fixture(scope="session")
async def database(installation):
    home, variables = installation
    database = await open_database(settings_for(home, **variables), "library")
    yield database
    database.close()


@pytest.fixture
def ada(host):
    return User(host, f"ada-{uuid4().hex}")


@pytest.fixture
def bob(host):
    return User(host, f"bob-{uuid4().hex}")
