"""The accounts servicer."""

import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from google.protobuf.empty_pb2 import Empty

from ibid.errors import Forbidden, InvalidInput, NotFound, Unauthenticated
from ibid.home import owner_key
from ibid.rpc.context import OWNER, Caller, calling_as, current_caller, current_user
from ibid.rpc.paging import page_size
from ibid.runtime import Runtime
from ibid.v1 import accounts_pb2 as pb
from ibid.v1.research_pb2 import DeleteMyDataRequest
from ibid_services.accounts import credentials, messages, passwords, preferences, users
from ibid_services.accounts.sign_in import SignIn, is_fresh_from_link
from ibid_services.accounts.tables import users as users_table

_LINK_SECONDS = 86_400
_LONGEST_KEY_NAME = 200


class Accounts:
    def __init__(self, runtime: Runtime) -> None:
        self._settings, self._db, self._peers = runtime.settings, runtime.database, runtime.peers
        self._owner_key = owner_key(runtime.settings).encode()
        self._sign_in = SignIn(runtime)

    async def Authenticate(self, request: pb.AuthenticateRequest) -> pb.User:
        if hmac.compare_digest(request.credential.encode(), self._owner_key):
            return pb.User(id=OWNER)
        # Never cached, so that revoking takes effect at once on every replica.
        if found := await self._db.read(credentials.with_secret, request.credential):
            return pb.User(id=found.user_id)
        raise Unauthenticated(
            "That key or session is not valid, or has ended.",
            "Sign in again, or use another key. The owner's is in IBID_HOME/owner.key.",
        )

    async def GetSignInOptions(self, request: pb.GetSignInOptionsRequest) -> pb.SignInOptions:
        return pb.SignInOptions(
            open_registration=self._settings.open_registration,
            google_client_id=self._settings.google_client_id,
            terms=self._settings.terms,
            privacy=self._settings.privacy,
        )

    async def CreateSession(self, request: pb.CreateSessionRequest) -> pb.Session:
        return await self._sign_in.with_proof(request)

    async def Register(self, request: pb.RegisterRequest) -> pb.Session:
        return await self._sign_in.register(request.email, request.password)

    async def ListSessions(self, request: pb.ListSessionsRequest) -> pb.ListSessionsResponse:
        me, secret = await self._account(), current_caller().credential
        rows = await self._db.read(credentials.held_by, me.id, "session")
        return pb.ListSessionsResponse(sessions=[messages.session(row, me, secret) for row in rows])

    async def DeleteSession(self, request: pb.DeleteSessionRequest) -> Empty:
        if request.id == "current":
            session = await self._own_session()
        else:
            session = await self._db.read(credentials.with_id, request.id, "session")
        if not session or session.user_id != current_user():
            raise NotFound("You have no such session.", "GET /v1/sessions lists yours.")
        await self._db.write(credentials.revoke, session.id)
        return Empty()

    async def CreateSignInLink(self, request: pb.CreateSignInLinkRequest) -> pb.SignInLink:
        user = (await self._account(request.user)).id
        return messages.link(
            *await self._db.write(credentials.issue, user, "link", seconds=_LINK_SECONDS)
        )

    async def GetMe(self, request: pb.GetMeRequest) -> pb.User:
        return messages.user(await self._account())

    async def ChangePassword(self, request: pb.ChangePasswordRequest) -> Empty:
        me, session = await self._account(), await self._own_session()
        if me.id == OWNER:
            raise Forbidden("The owner has no password.", "Sign in with `ibid users link`.")
        await self._sign_in.count_attempt()
        must_know_it = me.password_hash and not (session and is_fresh_from_link(session))
        if must_know_it and not await passwords.matches(request.old_password, me.password_hash):
            raise Forbidden("The old password is wrong.", "The owner can give you a sign-in link.")
        password_hash = await passwords.hashed(request.new_password)
        await self._db.write(users.change, me.id, password_hash=password_hash)
        await self._db.write(credentials.sign_out_elsewhere, me.id, current_caller().credential)
        return Empty()

    async def CreateUser(self, request: pb.CreateUserRequest) -> pb.User:
        email = users.email_address(request.email)
        password_hash = await passwords.hashed(request.password) if request.password else None
        return messages.user(await self._db.write(users.add, email, password_hash, "owner"))

    async def ListUsers(self, request: pb.ListUsersRequest) -> pb.ListUsersResponse:
        size = page_size(request.page_size)
        if not request.page_token.isprintable():
            raise InvalidInput("That is not a page token.", "Send the last `next_page_token`.")
        found = await self._db.read(users.page, request.page_token, size + 1)
        return pb.ListUsersResponse(
            users=map(messages.user, found[:size]),
            next_page_token=found[size - 1].email if len(found) > size else "",
        )

    async def DeleteUser(self, request: pb.DeleteUserRequest) -> Empty:
        if not request.id:
            raise InvalidInput("No user was named.", "Give an id or an email address.")
        if (user := (await self._account(request.id)).id) == OWNER:
            raise Forbidden("The owner's account stays.", "DELETE /v1/me/data erases its data.")
        # The data goes first: should that fail, the account is still there to try again with.
        with calling_as(Caller(user)):
            await self._peers.orchestrator.DeleteMyData(DeleteMyDataRequest())
            await self._db.write(users.remove, user)
            # Once more, for whatever the user's programs added in the meantime.
            await self._peers.orchestrator.DeleteMyData(DeleteMyDataRequest())
        return Empty()

    async def CreateApiKey(self, request: pb.CreateApiKeyRequest) -> pb.ApiKey:
        name = request.name.strip()
        if not 0 < len(name) <= _LONGEST_KEY_NAME or min(name) < " ":
            raise InvalidInput(
                f"A key needs a name of one line and at most {_LONGEST_KEY_NAME} characters.",
                "Say what it is for.",
            )
        user = (await self._account(request.user)).id
        return messages.api_key(*await self._db.write(credentials.issue, user, "key", name))

    async def ListApiKeys(self, request: pb.ListApiKeysRequest) -> pb.ListApiKeysResponse:
        user = (await self._account(request.user)).id
        rows = await self._db.read(credentials.held_by, user, "key")
        return pb.ListApiKeysResponse(keys=map(messages.api_key, rows))

    async def DeleteApiKey(self, request: pb.DeleteApiKeyRequest) -> Empty:
        key = await self._db.read(credentials.with_id, request.id, "key")
        if not key or current_user() not in (key.user_id, OWNER):
            raise NotFound("You have no such key.", "`ibid keys list` shows yours.")
        await self._db.write(credentials.revoke, key.id)
        return Empty()

    async def GetPreferences(self, request: pb.GetPreferencesRequest) -> pb.Preferences:
        # A service may call for a user who has no account here, and so prefers nothing.
        me = await self._db.read(users.find, users_table.c.id == current_user())
        return pb.Preferences.FromString(me.preferences if me else b"")

    async def UpdatePreferences(self, request: pb.UpdatePreferencesRequest) -> pb.Preferences:
        preferences.check(request.preferences)
        me, stored = await self._account(), request.preferences.SerializeToString()
        await self._db.write(users.change, me.id, preferences=stored)
        return request.preferences

    async def _account(self, named: str = "") -> users.Account:
        """The caller's own unless another is named, which only the owner may do."""
        me = await self._db.read(users.get, current_user())
        if named.strip().lower() in ("", me.id, me.email):
            return me
        if me.id != OWNER:
            raise NotFound("You cannot act for that user.", "Only the owner can act for others.")
        return await self._db.read(users.get, named)

    async def _own_session(self) -> credentials.Credential | None:
        found = await self._db.read(credentials.with_secret, current_caller().credential)
        return found if found and found.kind == "session" else None


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator[Accounts]:
    yield Accounts(runtime)
