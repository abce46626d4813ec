import asyncio
import random
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from ibid.client.discovery import Published
from ibid_gateway.cli.folder_lock import visit


@pytest.mark.parametrize("seed", range(3))
async def test_however_commands_come_and_go_each_has_the_one_live_host(tmp_path, seed):
    chance, live, served = random.Random(seed), [], []

    async def pause(longest):
        await asyncio.sleep(chance.uniform(0, longest))

    async def command(name):
        @asynccontextmanager
        async def start():
            assert not live
            live.append(name)
            await pause(0.02)
            yield SimpleNamespace(peers=SimpleNamespace(addresses={"orchestrator": name}))
            live[0] = "stopping"
            await pause(0.05)
            live.clear()

        await pause(1)
        async with visit(tmp_path, start, hold=True) as arrived:
            host = name if arrived.host else arrived.holder.addresses["orchestrator"]
            assert live == [host]
            await pause(0.05)
            assert live == [host]
            served.append(host != name)

    await asyncio.gather(*(command(str(number)) for number in range(25)))
    assert set(served) == {True, False}
    assert Published.read(tmp_path) is None
    assert not list(tmp_path.glob("guests/*"))
