"""The accounts servicer."""

import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ibid.errors import Unauthenticated
from ibid.home import owner_key
from ibid.rpc.context import OWNER
from ibid.runtime import Runtime
from ibid.v1 import accounts_pb2 as pb


class Accounts:
    def __init__(self, runtime: Runtime) -> None:
        self._owner_key = owner_key(runtime.settings).encode()

    async def Authenticate(self, request: pb.AuthenticateRequest) -> pb.User:
        if not hmac.compare_digest(request.credential.encode(), self._owner_key):
            raise Unauthenticated(
                "That key is not valid.", "The owner's is in IBID_HOME/owner.key."
            )
        return pb.User(id=OWNER)

    async def GetPreferences(self, request: pb.GetPreferencesRequest) -> pb.Preferences:
        return pb.Preferences()


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator[Accounts]:
    yield Accounts(runtime)
