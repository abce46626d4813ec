"""Real services on loopback, for tests."""

import os
import secrets
import socket
from contextlib import asynccontextmanager, suppress

from ibid.rpc.context import OWNER, Caller, calling_as
from ibid.services import SERVICES
from ibid.settings import load_settings
from ibid_services.host import run_host

OWNER_KEY = "owner-key-for-tests-0123456789"

# Bound, so that nothing else can take its port, but not listening, so that it refuses every call.
_CLOSED = socket.socket()
_CLOSED.bind(("127.0.0.1", 0))
NOWHERE = f"http://127.0.0.1:{_CLOSED.getsockname()[1]}"

_given_out = set()


def free_port():
    """Below the range of outgoing connections, so that it stays free while its server restarts."""
    while True:
        if (port := 10_000 + secrets.randbelow(22_000)) not in _given_out:
            _given_out.add(port)
            with suppress(OSError), socket.create_server(("127.0.0.1", port)):
                return port


def environment(home, **variables):
    """Variables under which search reaches only what the test names."""
    nowhere = {"IBID_SEARCH": "searxng", "SEARXNG_URL": NOWHERE}
    return nowhere | {"IBID_HOME": str(home), "IBID_OWNER_KEY": OWNER_KEY} | variables


def real_provider(model):
    """For the trials that opt in to a real model: its name, and the keys in the environment."""
    keys = {k: v for k, v in os.environ.items() if k.endswith(("_API_KEY", "_BASE_URL"))}
    return keys | {"IBID_MODEL": model}


def settings_for(home, **variables):
    return load_settings(environment(home, **variables), home)


@asynccontextmanager
async def running(home, services=SERVICES, **variables):
    """A host that is ready. A process can run only one orchestrator at a time."""
    async with run_host(settings_for(home, **variables), services) as host:
        await host.ready
        yield host


def as_user(user=OWNER):
    """Calls made inside it come from another service, on this user's behalf."""
    return calling_as(Caller(user))
