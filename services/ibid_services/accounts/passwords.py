"""Passwords, hashed with Argon2id."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from ibid.errors import InvalidInput

SHORTEST, LONGEST = 12, 1000

_hasher = PasswordHasher()
# Strangers can cause this work, so it must not hold up the threads that runs compute on.
_thread = ThreadPoolExecutor(1, "passwords")


async def hashed(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise InvalidInput(
            f"A password has {SHORTEST} to {LONGEST:,} characters.", "A few words make a good one."
        )
    return await asyncio.wrap_future(_thread.submit(_hasher.hash, _normal(password)))


async def matches(password: str, known: str | None) -> bool:
    return await asyncio.wrap_future(_thread.submit(_matches, _normal(password), known))


def _matches(password: str, known: str | None) -> bool:
    if not known:
        _hasher.hash(password)  # takes as long, so the delay does not tell who has an account
        return False
    try:
        return _hasher.verify(known, password)
    except VerificationError:
        return False


def _normal(password: str) -> str:
    """Keyboards spell one accented letter in different ways."""
    return unicodedata.normalize("NFKC", password[: LONGEST + 1])
