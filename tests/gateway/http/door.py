"""The HTTP door on loopback, with real services behind it."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager
from uuid import uuid4

import httpx

from ibid.services import SERVICES
from ibid_gateway.http import serve_http
from tests.stack import OWNER_KEY, running, settings_for


def client(url, key=None):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=120)


@asynccontextmanager
async def door_to(host, home, **variables):
    """Yields the address."""
    sock = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{sock.getsockname()[1]}"
    async with serve_http(settings_for(home, **variables), host.peers, sock, host.ready):
        yield url


@asynccontextmanager
async def serving(home, services=SERVICES, **variables):
    """Yields the owner's client."""
    async with (
        running(home, services, **variables) as host,
        door_to(host, home, **variables) as url,
        client(url, OWNER_KEY) as owner,
    ):
        yield owner


async def get(http, path, **params):
    return (await http.get(path, params=params)).raise_for_status().json()


async def post(http, path, body=None, **more):
    reply = await http.post(path, json=body, **more)
    assert reply.is_success, reply.text
    return reply.json()


async def new_user(owner):
    """Their id and their key."""
    user = await post(owner, "/v1/users", {"email": f"{uuid4().hex}@example.com"})
    key = await post(owner, "/v1/keys", {"name": "tests", "user": user["id"]})
    return user["id"], key["secret"]


async def events_of(reply):
    """Each server-sent event's name, id and data."""
    fields = {}
    async for line in reply.raise_for_status().aiter_lines():
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif "data" in fields:
            yield fields.get("event"), fields.get("id"), json.loads(fields["data"])
            fields = {}


async def log_of(http, run, **headers):
    async with http.stream("GET", f"/v1/runs/{run}/events", headers=headers) as reply:
        return [each async for each in events_of(reply)]


async def finished(http, run):
    return (await log_of(http, run))[-1][2]


async def stalled(bed):
    """From now on, no model answers."""
    await bed.control(rules=[{"fault": "stall", "seconds": 100}])


async def run_labelled(http, label):
    """Waits for there to be one."""
    while not (runs := (await get(http, "/v1/runs", label=label))["runs"]):  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    return runs[0]
