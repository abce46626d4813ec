"""One service's connection to its own tables."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError

from ibid.errors import Unavailable
from ibid.home import open_home
from ibid.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

# With `secure_delete`, what a user erases leaves the file too.
SQLITE_PRAGMAS = """
PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=1; PRAGMA secure_delete=1;
"""
# A server that has vanished is noticed in seconds, not after the system's quarter of an hour.
_POSTGRES_OPTIONS = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 15_000}
_THREADS = 4


def database_url(settings: Settings, name: str) -> URL:
    """On SQLite each service has its own file, so that none waits for another's writes."""
    if settings.database_url:
        url = make_url(settings.database_url.get_secret_value())
        return url.set(drivername="postgresql+psycopg")
    return URL.create("sqlite", database=str(Path(open_home(settings), f"{name}.db")))


class Database:
    """Runs plain SQLAlchemy functions off the event loop, each as one transaction."""

    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite(url) if self.is_sqlite else _postgres(url)
        self._readers = ThreadPoolExecutor(_THREADS, "db")
        self._writers = ThreadPoolExecutor(1, "db-write") if self.is_sqlite else self._readers

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run(self._readers, False, lambda db: work(db, *args, **kwargs))

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """On SQLite writers take turns. On PostgreSQL they overlap, so lock what you read."""
        return await self._run(self._writers, True, lambda db: work(db, *args, **kwargs))

    async def ping(self) -> None:
        await self.read(lambda db: db.execute(select(1)))

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()

    async def _run(
        self, pool: ThreadPoolExecutor, writes: bool, work: Callable[[Connection], T]
    ) -> T:
        def transaction() -> T:
            with self.engine.connect() as db, db.execution_options(writes=writes).begin():
                return work(db)

        try:
            return await asyncio.get_running_loop().run_in_executor(pool, transaction)
        except OperationalError as error:
            raise Unavailable(
                f"The database did not answer: {str(error.orig).splitlines()[0]}.",
                "Check IBID_DATABASE_URL, or the free space in IBID_HOME.",
            ) from error


def upsert(db: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if db.dialect.name == "sqlite" else postgresql.insert(table)


def _postgres(url: URL) -> Engine:
    # `hide_parameters` keeps users' text out of errors, and so out of logs.
    return create_engine(
        url, connect_args=_POSTGRES_OPTIONS, pool_pre_ping=True, hide_parameters=True
    )


def _sqlite(url: URL) -> Engine:
    options = {"timeout": 60, "isolation_level": None}
    engine = create_engine(url, connect_args=options, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.executescript(SQLITE_PRAGMAS)

    @event.listens_for(engine, "begin")
    def begin(db: Connection) -> None:
        # A writer takes the lock at once: SQLite does not wait when a reader upgrades.
        db.exec_driver_sql("BEGIN IMMEDIATE" if db.get_execution_options()["writes"] else "BEGIN")

    return engine
