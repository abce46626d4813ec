"""Real services on loopback, for tests."""

import itertools
import os
import socket
from contextlib import asynccontextmanager, suppress

from ibid.rpc.context import OWNER, Caller, calling_as
from ibid.services import SERVICES
from ibid.settings import load_settings
from ibid_services.host import run_host

OWNER_KEY = "owner-key-for-tests-0123456789"

_PORTS = itertools.count(10_000 + os.getpid() % 20 * 1000)


def free_port():
    """Below the range of outgoing connections, so that it stays free while its server restarts."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", next(_PORTS))) as probe:
            return probe.getsockname()[1]


def environment(home, **variables):
    """Variables under which search reaches only what the test names."""
    nowhere = {"IBID_SEARCH": "searxng", "SEARXNG_URL": f"http://127.0.0.1:{free_port()}"}
    return nowhere | {"IBID_HOME": str(home), "IBID_OWNER_KEY": OWNER_KEY} | variables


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
