"""Tests that take `accounts` run twice: on SQLite, and on PostgreSQL."""

import pytest

from tests.stack import running


@pytest.fixture(scope="module")
async def accounts(storage, tmp_path_factory):
    home = tmp_path_factory.mktemp("accounts")
    async with running(home, ["accounts"], IBID_REQUESTS_PER_ADDRESS="1000", **storage) as host:
        yield host.peers.accounts
