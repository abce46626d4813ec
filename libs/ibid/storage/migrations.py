"""Bringing a service's tables up to date.

A service keeps Alembic revisions in its `migrations` folder, named `0001_what.py` and so on, each
with its number as its revision id. Every service has a version table of its own.
"""

import threading
from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, text

from ibid.errors import WrongState

_MIGRATION_LOCK = 0x1B1D
_ENVIRONMENT = Path(__file__).with_name("alembic")
_ALEMBIC = threading.Lock()  # Alembic keeps its context in module globals


def migrate(db: Connection, service: str, revisions: Path) -> None:
    """Call it inside a write transaction, which is SQLite's lock."""
    if db.dialect.name == "postgresql":
        db.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    table = f"{service}_version"
    newest = max(path.name[:4] for path in revisions.glob("[0-9]*.py"))
    exists = inspect(db).has_table(table)
    current = db.scalar(text(f"SELECT version_num FROM {table}")) if exists else None
    if current == newest:
        return
    if current and current > newest:
        raise WrongState(f"The {service} tables were written by a newer Ibid.", "Upgrade Ibid.")
    _upgrade(db, table, revisions)


def _upgrade(db: Connection, table: str, revisions: Path) -> None:
    # Imported here, since most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db, "version_table": table})
    config.set_main_option("path_separator", "newline")
    for option, path in (("script_location", _ENVIRONMENT), ("version_locations", revisions)):
        config.set_main_option(option, str(path).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, "head")
