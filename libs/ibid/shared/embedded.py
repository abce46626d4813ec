"""Shared state on one machine: a SQLite file, so that it outlasts one command."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from ibid.shared.listeners import Listeners

T = TypeVar("T")

# The file is a cache and has no migrations: a new layout takes a new file name.
_FILE = "cache-1.db"
_LAYOUT = """
PRAGMA journal_mode=WAL;
PRAGMA synchronous=NORMAL;
PRAGMA secure_delete=1;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB, expires REAL);
CREATE INDEX IF NOT EXISTS entries_by_age ON entries (expires);
CREATE TABLE IF NOT EXISTS uses (key TEXT, expires REAL);
CREATE INDEX IF NOT EXISTS uses_by_key ON uses (key, expires);
CREATE INDEX IF NOT EXISTS uses_by_age ON uses (expires);
"""


class EmbeddedState(Listeners):
    def __init__(self, folder: Path | None) -> None:
        """With no folder, it lives in memory."""
        super().__init__()
        self._path = folder and folder / _FILE
        self._thread = ThreadPoolExecutor(1, "shared-state")

    async def get(self, key: str) -> bytes | None:
        query = "SELECT value FROM entries WHERE key = ? AND expires > ?"
        row = await self._run(lambda db: db.execute(query, (key, time.time())).fetchone())
        return bytes(row[0]) if row else None

    async def set(self, key: str, value: bytes, seconds: float) -> None:
        def store(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM entries WHERE expires <= ?", (time.time(),))
            db.execute("REPLACE INTO entries VALUES (?, ?, ?)", (key, value, time.time() + seconds))

        await self._run(store)

    async def forget(self, prefix: str) -> None:
        query = "DELETE FROM entries WHERE key >= ? AND key < ?"
        await self._run(lambda db: db.execute(query, (prefix, f"{prefix}\U0010ffff")))

    async def take(self, key: str, limit: int, seconds: float) -> float:
        def count(db: sqlite3.Connection) -> float:
            now = time.time()
            db.execute("DELETE FROM uses WHERE expires <= ?", (now,))
            query = "SELECT expires FROM uses WHERE key = ? ORDER BY expires DESC LIMIT 1 OFFSET ?"
            if blocking := db.execute(query, (key, limit - 1)).fetchone():
                return float(blocking[0] - now)
            db.execute("INSERT INTO uses VALUES (?, ?)", (key, now + seconds))
            return 0

        return await self._run(count)

    async def notify(self, topic: str) -> None:
        self.wake(topic)

    async def ping(self) -> None:
        await self.get("")

    async def close(self) -> None:
        if "_db" in vars(self):
            self._thread.submit(self._db.close)
        self._thread.shutdown()

    @cached_property
    def _db(self) -> sqlite3.Connection:
        with FileLock(self._path.with_suffix(".lock")) if self._path else nullcontext():
            db = sqlite3.connect(self._path or ":memory:", timeout=60)
            db.executescript(_LAYOUT)
        return db

    async def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def transaction() -> T:
            with self._db as db:
                return work(db)

        return await asyncio.get_running_loop().run_in_executor(self._thread, transaction)
