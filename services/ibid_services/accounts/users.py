"""Who has an account."""

import re
import secrets
import time
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, delete, select, update

from ibid.errors import AlreadyExists, InvalidInput, NotFound
from ibid.rpc.context import OWNER
from ibid.storage.database import upsert
from ibid_services.accounts.tables import users

AddedBy = Literal["owner", "google", "self"]

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_LONGEST_EMAIL = 254


@dataclass(frozen=True)
class Account:
    id: str
    email: str
    password_hash: str | None
    google_subject: str | None
    added_by: AddedBy
    preferences: bytes
    created: float


def email_address(given: str) -> str:
    email = given.strip().lower()
    if not (len(email) <= _LONGEST_EMAIL and email.isprintable() and _EMAIL.fullmatch(email)):
        raise InvalidInput("That is not an email address.", "Give one such as ada@example.com.")
    return email


def add(db: Connection, email: str, password_hash: str | None, added_by: AddedBy) -> Account:
    account = Account(secrets.token_hex(12), email, password_hash, None, added_by, b"", time.time())
    insertion = upsert(db, users).values(vars(account)).on_conflict_do_nothing()
    if not db.scalar(insertion.returning(users.c.id)):
        raise AlreadyExists(
            f"{email} has an account already.", "Sign in, or ask the owner for a sign-in link."
        )
    return account


def find(db: Connection, condition: ColumnElement[bool]) -> Account | None:
    row = db.execute(select(users).where(condition)).mappings().first()
    return Account(**row) if row else None


def with_email(db: Connection, email: str) -> Account | None:
    return find(db, users.c.email == email)


def get(db: Connection, id_or_email: str) -> Account:
    column = users.c.email if "@" in id_or_email else users.c.id
    if id_or_email.isprintable() and (found := find(db, column == id_or_email.strip().lower())):
        return found
    raise NotFound("There is no such user.", "`ibid users list` shows them all.")


def page(db: Connection, after_email: str, size: int) -> list[Account]:
    query = select(users).where(users.c.id != OWNER, users.c.email > after_email)
    rows = db.execute(query.order_by(users.c.email).limit(size)).mappings()
    return [Account(**row) for row in rows]


def change(db: Connection, user: str, /, **values: object) -> None:
    db.execute(update(users).where(users.c.id == user).values(values))


def remove(db: Connection, user: str) -> None:
    db.execute(delete(users).where(users.c.id == user))
