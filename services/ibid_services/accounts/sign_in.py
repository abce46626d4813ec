"""The ways to prove who one is, each of which ends in a session."""

import ipaddress
import time

from ibid.errors import Forbidden, InvalidInput, RateLimited, Unauthenticated
from ibid.rpc.context import current_caller
from ibid.runtime import Runtime
from ibid.v1 import accounts_pb2 as pb
from ibid_services.accounts import credentials, google, messages, passwords, users

_BY_LINK = "link"
_FRESH_SECONDS = 3600


class SignIn:
    def __init__(self, runtime: Runtime) -> None:
        self._settings, self._db, self._shared = runtime.settings, runtime.database, runtime.shared
        self._google = google.Google(runtime.settings)

    async def with_proof(self, proof: pb.CreateSessionRequest) -> pb.Session:
        await self.count_attempt()
        if sum(map(bool, (proof.password, proof.google_credential, proof.link_token))) != 1:
            raise InvalidInput(
                "Signing in takes exactly one kind of proof.",
                "Send `email` and `password`, or `google_credential`, or `link_token`.",
            )
        if proof.link_token:
            return await self._begin(await self._by_link(proof.link_token), _BY_LINK)
        if proof.google_credential:
            identity = await self._google.identify(proof.google_credential)
            account = await self._db.write(google.account_for, identity, self._settings)
            return await self._begin(account, "google")
        return await self._begin(await self._by_password(proof.email, proof.password), "password")

    async def register(self, email: str, password: str) -> pb.Session:
        if not self._settings.open_registration:
            raise Forbidden("Registration is closed.", "Ask the owner to add you.")
        await self.count_attempt()
        account = await self._db.write(
            users.add, users.email_address(email), await passwords.hashed(password), "self"
        )
        return await self._begin(account, "password")

    async def count_attempt(self) -> None:
        key = f"sign-ins/{_subscriber(current_caller().address)}"
        if wait := await self._shared.take(key, self._settings.requests_per_address, 60):
            raise RateLimited(
                "This address has tried to sign in too often.", "Wait a minute.", retry_after=wait
            )

    async def _by_password(self, email: str, password: str) -> users.Account:
        account = await self._db.read(users.with_email, users.email_address(email))
        if await passwords.matches(password, account.password_hash if account else None):
            assert account
            return account
        raise Unauthenticated(
            "The email address or the password is wrong.",
            "If you have forgotten it, ask the owner for a sign-in link.",
        )

    async def _by_link(self, token: str) -> users.Account:
        if user := await self._db.write(credentials.spend_link, token):
            return await self._db.read(users.get, user)
        raise Unauthenticated(
            "That sign-in link has been used, or has expired.",
            "The owner can make another with `ibid users link`.",
        )

    async def _begin(self, account: users.Account, how: str) -> pb.Session:
        seconds = self._settings.session_days * 86_400
        made, token = await self._db.write(credentials.issue, account.id, "session", how, seconds)
        session = messages.session(made, account, asking_with=token)
        session.token = token
        return session


def is_fresh_from_link(session: credentials.Credential) -> bool:
    """Such a session may set a password without knowing the old one."""
    return session.name == _BY_LINK and time.time() < session.created + _FRESH_SECONDS


def _subscriber(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose addresses from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
