from contextlib import AsyncExitStack

import pytest
from aiohttp import web

from tests.services.model_gateway.scripted import Client, Provider
from tests.stack import running


@pytest.fixture
async def provider():
    provider, app = Provider(), web.Application()
    app.router.add_route("*", "/{path:.*}", provider.handle)
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    provider.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield provider
    await runner.cleanup()


@pytest.fixture
async def gateway(tmp_path, provider):
    """Starts one, with a chain or a list of providers. Two in a test are replicas."""
    async with AsyncExitStack() as stack:

        async def start(chain="", *, providers=(), toml="", **variables):
            (tmp_path / "ibid.toml").write_text(toml)
            named = {name.partition("/")[0] for name in chain.split(",") if name} | {*providers}
            variables = provider.variables(*named - {"lab"}) | {"IBID_MODEL": chain} | variables
            host = running(tmp_path, ["model_gateway"], **variables)
            return Client((await stack.enter_async_context(host)).peers.model_gateway)

        yield start
