"""Who the current work is for, and how long it may take. Both follow it across every hop."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from ibid.errors import Unauthenticated

OWNER = "owner"
SYSTEM = "system"


@dataclass(frozen=True)
class Caller:
    """A door knows only a `credential`; a service has had it checked, and knows the `user`."""

    user: str = ""
    credential: str = ""
    address: str = ""
    deadline: float | None = None


_ANONYMOUS = Caller()
_caller: ContextVar[Caller] = ContextVar("caller", default=_ANONYMOUS)


def current_caller() -> Caller:
    return _caller.get()


def current_user() -> str:
    if user := current_caller().user:
        return user
    raise Unauthenticated("This needs a credential.", "Send `Authorization: Bearer KEY`.")


def seconds_left() -> float | None:
    deadline = current_caller().deadline
    return None if deadline is None else max(0, deadline - time.monotonic())


@contextmanager
def calling_as(caller: Caller) -> Iterator[None]:
    """Also the way for background work to shed the deadline of the call that started it."""
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)
