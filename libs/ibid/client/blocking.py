"""The client for code that is not async. It runs `AsyncClient` on a loop of its own."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator, Mapping
from concurrent.futures import Future, wait
from functools import cache, wraps
from threading import Thread
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from ibid.client.asynchronous import AsyncClient
from ibid.client.files import PathLike

P = ParamSpec("P")
T = TypeVar("T")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """In a thread, so that the client also works where a loop is running, as in a notebook."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="ibid-client", daemon=True).start()
    return loop


def _complete(work: Coroutine[Any, Any, T]) -> T:
    unwound: Future[None] = Future()

    async def watched() -> T:
        try:
            return await work
        finally:
            unwound.set_result(None)

    result = asyncio.run_coroutine_threadsafe(watched(), _loop())
    try:
        return result.result()
    except KeyboardInterrupt:
        # The process may be about to end, and the work has a run to cancel first.
        result.cancel()
        wait([unwound], timeout=10)
        raise


def _blocking(
    method: Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Client", P], T]:
    @wraps(method)
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return _complete(method(self._client, *args, **kwargs))

    return call


def _iterating(
    method: Callable[Concatenate[AsyncClient, P], AsyncGenerator[T, None]],
) -> Callable[Concatenate["Client", P], Iterator[T]]:
    @wraps(method)
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        async def begin() -> AsyncGenerator[T, None]:
            """On the client's loop, since a channel belongs to the loop that opened it."""
            return method(self._client, *args, **kwargs)

        # If the caller stops early, the loop closes the generator once it is dropped.
        items = _complete(begin())

        async def following() -> T | None:
            return await anext(items, None)

        while (item := _complete(following())) is not None:
            yield item

    return call


class Client:
    """`AsyncClient`, with the same arguments and methods, which here block."""

    def __init__(
        self,
        address: str | Mapping[str, str] | None = None,
        key: str | None = None,
        *,
        tls_ca: PathLike | None = None,
        patience: float = 60,
    ) -> None:
        self._client = AsyncClient(address, key, tls_ca=tls_ca, patience=patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    close = _blocking(AsyncClient.close)

    ask = _blocking(AsyncClient.ask)
    start = _blocking(AsyncClient.start)
    events = _iterating(AsyncClient.events)
    wait = _blocking(AsyncClient.wait)
    run = _blocking(AsyncClient.run)
    runs = _iterating(AsyncClient.runs)
    steer = _blocking(AsyncClient.steer)
    proceed = _blocking(AsyncClient.proceed)
    finish = _blocking(AsyncClient.finish)
    cancel = _blocking(AsyncClient.cancel)
    delete = _blocking(AsyncClient.delete)
    export = _blocking(AsyncClient.export)
    source = _blocking(AsyncClient.source)

    attach = _blocking(AsyncClient.attach)
    create_workspace = _blocking(AsyncClient.create_workspace)
    workspace = _blocking(AsyncClient.workspace)
    workspaces = _iterating(AsyncClient.workspaces)
    delete_workspace = _blocking(AsyncClient.delete_workspace)
    add_files = _blocking(AsyncClient.add_files)
    documents = _iterating(AsyncClient.documents)
    delete_document = _blocking(AsyncClient.delete_document)
    search = _blocking(AsyncClient.search)

    check = _blocking(AsyncClient.check)
    verify = _blocking(AsyncClient.verify)
    audit = _blocking(AsyncClient.audit)
