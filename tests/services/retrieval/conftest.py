import pytest

from tests.services.retrieval.user import User, retrieval_for
from tests.services.retrieval.web import running_web


@pytest.fixture(scope="module")
async def site():
    async with running_web() as running:
        yield running


@pytest.fixture
def web(site):
    site.routes.clear()
    site.visits.clear()
    return site


@pytest.fixture(scope="module")
async def peers(site, tmp_path_factory):
    services = ["retrieval", "library", "file_parse"]
    async with retrieval_for(site, tmp_path_factory.mktemp("home"), services) as first:
        yield first.peers


@pytest.fixture
def user(peers):
    """A new one, with empty caches."""
    return User(peers)
