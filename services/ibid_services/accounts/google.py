"""Signing in with Google: checking an ID token, and finding the account that it is for."""

import re
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from ibid.errors import Forbidden, Unauthenticated, Unavailable
from ibid.settings import Settings
from ibid_services.accounts import users
from ibid_services.accounts.tables import users as users_table

_ISSUERS = ("accounts.google.com", "https://accounts.google.com")
_CLOCK_SKEW_SECONDS = 30


@dataclass(frozen=True)
class Identity:
    subject: str
    email: str
    # The Google Workspace that manages the account, if any.
    domain: str

    @property
    def owns_address(self) -> bool:
        """For other addresses, Google knows only that the person could once read the mail."""
        return bool(self.domain) or self.email.endswith("@gmail.com")


class Google:
    def __init__(self, settings: Settings) -> None:
        self._client_id, self._keys_url = settings.google_client_id, str(settings.google_keys_url)
        self._keys: Any = None
        self._fresh_until = 0.0

    async def identify(self, token: str) -> Identity:
        import jwt

        if not self._client_id:
            raise Forbidden("Google sign-in is off.", "The operator can set IBID_GOOGLE_CLIENT_ID.")
        try:
            key_id = jwt.get_unverified_header(token).get("kid")
            claims = jwt.decode(
                token,
                (await self._signing_keys())[key_id].key,
                algorithms=["RS256"],
                audience=self._client_id,
                issuer=_ISSUERS,
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "sub", "email"], "strict_aud": True},
            )
        except (jwt.PyJWTError, KeyError):
            raise Unauthenticated(
                "That Google token is not valid here, or has expired.", "Sign in again."
            ) from None
        if claims.get("email_verified") is not True:
            raise Unauthenticated("Google has not verified that address.", "Verify it with Google.")
        return Identity(claims["sub"], users.email_address(claims["email"]), claims.get("hd", ""))

    async def _signing_keys(self) -> Any:
        """Kept for as long as Google says. It publishes a new key well before using it."""
        import httpx
        import jwt

        if time.monotonic() < self._fresh_until:
            return self._keys
        try:
            async with httpx.AsyncClient(timeout=10) as client:
                reply = (await client.get(self._keys_url)).raise_for_status()
            self._keys = jwt.PyJWKSet.from_dict(reply.json())
        except (httpx.HTTPError, ValueError, jwt.PyJWTError):
            raise Unavailable(
                "Google's signing keys could not be fetched.", "Try again, or use a password."
            ) from None
        lifetime = re.search(r"max-age=(\d+)", reply.headers.get("cache-control", ""))
        self._fresh_until = time.monotonic() + (int(lifetime[1]) if lifetime else 300)
        return self._keys


def account_for(db: Connection, identity: Identity, settings: Settings) -> users.Account:
    if known := users.find(db, users_table.c.google_subject == identity.subject):
        return known
    if account := users.with_email(db, identity.email):
        # Anyone can register any address, and would keep their password to the joined account.
        if account.added_by != "owner" or account.google_subject or not identity.owns_address:
            raise Forbidden(
                f"The account of {identity.email} is not tied to this Google account.",
                "Sign in with its password, or ask the owner for a sign-in link.",
            )
    elif settings.open_registration or identity.domain in map(str.lower, settings.google_domains):
        account = users.add(db, identity.email, None, "google")
    else:
        raise Forbidden(f"{identity.email} has no account here.", "Ask the owner to add you.")
    users.change(db, account.id, google_subject=identity.subject)
    return account
