"""What Standard Webhooks asks of a sender, besides its signature."""

from contextlib import nullcontext

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from ibid.errors import Unavailable
from ibid.v1.research_pb2 import Webhook
from ibid.v1.run_pb2 import Run
from ibid_services.orchestrator.webhooks import announce
from tests.stack import settings_for


@pytest.mark.parametrize(
    ("allowed", "status", "tried_again", "paths"),
    [
        ("127.0.0.1", 204, False, ["/hook"]),
        ("127.0.0.1", 410, False, ["/hook"]),
        ("127.0.0.1", 307, True, ["/hook"]),
        ("", 204, True, []),
    ],
    ids=["delivered", "gone for good", "never redirected", "under the fetch guard"],
)
async def test_a_delivery(tmp_path, allowed, status, tried_again, paths):
    received = []

    async def receive(request):
        received.append(request.path)
        return web.Response(status=status, headers={"Location": "/elsewhere"})

    app = web.Application()
    app.router.add_post("/{path}", receive)
    async with TestServer(app) as server:
        webhook = Webhook(url=str(server.make_url("/hook")), secret=f"whsec_{'A' * 32}")
        with pytest.raises(Unavailable) if tried_again else nullcontext():
            await announce(settings_for(tmp_path, IBID_FETCH_ALLOW=allowed), webhook, Run(id="r"))
    assert received == paths
