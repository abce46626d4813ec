"""Names that users choose, and lists that are paged by them."""

import unicodedata
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Column, Connection, Select

from ibid.errors import InvalidInput
from ibid.rpc.paging import page_size


def checked_name(name: str, kind: str, longest: int) -> str:
    """In composed form, so that a name is the same whether or not it was typed on a Mac."""
    name = unicodedata.normalize("NFC", name).strip()
    if not 0 < len(name) <= longest:
        cause = f"The {kind}'s name has {len(name):,} characters."
        raise InvalidInput(cause, f"Give it a name of 1 to {longest}.")
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise InvalidInput(f"The {kind} name {name!r} has a control character.", "Rename it.")
    return name


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, even in a value that it is only asked to look for."""
    return text.replace("\0", "\ufffd")


def page_of(
    db: Connection, query: Select[Any], name: Column[str], size: int, token: str
) -> tuple[Sequence[Any], str]:
    """Some rows in order of name, and the token for those that follow."""
    size = page_size(size)
    try:
        after = storable(urlsafe_b64decode(token).decode())
    except ValueError:
        raise InvalidInput(
            "That page token is not one that Ibid gave.", "Pass `next_page_token` unchanged."
        ) from None
    rows = db.execute(query.where(name > after).order_by(name).limit(size + 1)).all()
    last = rows[size - 1]._mapping[name] if len(rows) > size else ""
    return rows[:size], urlsafe_b64encode(last.encode()).decode()
