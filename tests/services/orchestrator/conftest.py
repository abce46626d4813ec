import pytest

from tests.research import researching
from tests.stack import as_user


@pytest.fixture(scope="module")
def variables(testbed):
    return testbed.one_model()


@pytest.fixture(scope="module")
async def stack(variables, tmp_path_factory):
    async with researching(tmp_path_factory.mktemp("home"), **variables) as researcher:
        yield researcher


@pytest.fixture
def ibid(stack, bed):
    with as_user():
        yield stack
