"""API keys, sessions and one-time links: random secrets, of which only a hash is kept."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, delete, insert, or_, select

from ibid.errors import WrongState
from ibid_services.accounts.tables import credentials

Kind = Literal["key", "session", "link"]

MOST_OF_A_KIND = 100


@dataclass(frozen=True)
class Credential:
    id: str
    user_id: str
    kind: Kind
    digest: str
    name: str
    hint: str
    created: float
    expires: float | None


def digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(
    db: Connection, user: str, kind: Kind, name: str = "", seconds: float | None = None
) -> tuple[Credential, str]:
    """Returns the secret too, which nothing can do later."""
    now, secret = time.time(), f"ibid_{kind}_{secrets.token_urlsafe(32)}"
    db.execute(delete(credentials).where(credentials.c.expires <= now))
    for surplus in held_by(db, user, kind)[MOST_OF_A_KIND - 1 :]:
        if kind == "key":
            raise WrongState(f"A user may have {MOST_OF_A_KIND} keys.", "Revoke one first.")
        revoke(db, surplus.id)
    expires = now + seconds if seconds else None
    made = Credential(
        secrets.token_hex(12), user, kind, digest(secret), name, secret[-4:], now, expires
    )
    db.execute(insert(credentials).values(vars(made)))
    return made, secret


def with_secret(db: Connection, secret: str) -> Credential | None:
    """A link is not found: it must be exchanged for a session."""
    found = _live(db, credentials.c.digest == digest(secret), credentials.c.kind != "link")
    return found[0] if found else None


def with_id(db: Connection, id: str, kind: Kind) -> Credential | None:
    found = id.isalnum() and _live(db, credentials.c.id == id, credentials.c.kind == kind)
    return found[0] if found else None


def held_by(db: Connection, user: str, kind: Kind) -> list[Credential]:
    return _live(db, credentials.c.user_id == user, credentials.c.kind == kind)


def spend_link(db: Connection, secret: str) -> str | None:
    """Whose link it was. One statement, so that of two callers only one gets in."""
    spending = delete(credentials).where(
        credentials.c.digest == digest(secret),
        credentials.c.kind == "link",
        credentials.c.expires > time.time(),
    )
    user: str | None = db.scalar(spending.returning(credentials.c.user_id))
    return user


def revoke(db: Connection, id: str) -> None:
    db.execute(delete(credentials).where(credentials.c.id == id))


def sign_out_elsewhere(db: Connection, user: str, kept_secret: str) -> None:
    others = (credentials.c.kind != "key", credentials.c.digest != digest(kept_secret))
    db.execute(delete(credentials).where(credentials.c.user_id == user, *others))


def _live(db: Connection, *conditions: ColumnElement[bool]) -> list[Credential]:
    unexpired = or_(credentials.c.expires.is_(None), credentials.c.expires > time.time())
    query = select(credentials).where(unexpired, *conditions)
    rows = db.execute(query.order_by(credentials.c.created.desc())).mappings()
    return [Credential(**row) for row in rows]
