import pytest

from tests.gateway.cli.shell import Shell


@pytest.fixture
def shell(tmp_path):
    """With an empty data folder, no model and no web."""
    return Shell(tmp_path)
