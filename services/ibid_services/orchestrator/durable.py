"""DBOS, set up so that a finished step is never taken twice."""

import asyncio
import base64
import json
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from dbos import DBOS, DBOSConfig, Serializer
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.message import Message

from ibid.errors import IbidError
from ibid.patience import patiently
from ibid.settings import Settings
from ibid.storage.database import SQLITE_PRAGMAS, database_url

P = ParamSpec("P")
T = TypeVar("T")

# Pinned, or an upgrade would strand the runs in flight. Guard any change to the order of steps
# with `DBOS.patch_async`.
_WORKFLOW_VERSION = "1"


@contextmanager
def launched(settings: Settings, executor: str) -> Iterator[None]:
    """Enter it inside the running event loop, which workflows then run on."""
    url = database_url(settings, "workflows")
    config: DBOSConfig = {
        "name": "ibid",
        "system_database_url": url.render_as_string(hide_password=False),
        "application_version": _WORKFLOW_VERSION,
        "executor_id": executor,
        "serializer": _Protos(),
        "max_executor_threads": 32,
        "sys_db_pool_size": 8,
        "use_listen_notify": False,
        "log_level": "ERROR",
    }
    if url.get_backend_name() == "sqlite":
        config["db_engine_kwargs"] = {"connect_args": {"factory": _SqliteConnection}}
    DBOS(config=config)
    try:
        DBOS.launch()
        yield
    finally:
        DBOS.destroy()
        # DBOS made its own pool the loop's default, and has now shut it down.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())


async def step(name: str, work: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
    """Does the work, or after a crash returns what it returned before.

    Steps are matched by the order in which they begin. So steps may be gathered, but branches
    that each take several steps may not. A replay that meets another name in a step's place fails,
    so name gathered steps apart, and none can be given its neighbour's result.
    """

    async def once() -> T:
        return await patiently(work, *args, **kwargs)

    return await DBOS.run_step_async({"name": name, "preemptible": True}, once)


class _SqliteConnection(sqlite3.Connection):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.executescript(SQLITE_PRAGMAS)


class _Protos(Serializer):
    """JSON that can hold messages and errors. DBOS's own format is pickle, which runs code."""

    def name(self) -> str:
        return "ibid-1"

    def serialize(self, data: Any) -> str:
        return json.dumps(data, default=_encoded)

    def deserialize(self, serialized_data: str) -> Any:
        return json.loads(serialized_data, object_hook=_decoded)


def _encoded(value: object) -> dict[str, str]:
    if isinstance(value, Message):
        data = base64.b64encode(value.SerializeToString()).decode()
        return {"$message": value.DESCRIPTOR.full_name, "data": data}
    if isinstance(value, IbidError):
        return {"$error": value.reason, "message": str(value)}
    if isinstance(value, Exception):
        return {"$error": IbidError.reason, "message": f"Unexpected {type(value).__name__}."}
    raise TypeError(f"A step cannot return a {type(value).__name__}")


def _decoded(value: dict[str, Any]) -> object:
    if name := value.get("$message"):
        kind = descriptor_pool.Default().FindMessageTypeByName(name)
        return message_factory.GetMessageClass(kind).FromString(base64.b64decode(value["data"]))
    if reason := value.get("$error"):
        return IbidError.named(reason)(value["message"])
    return value
