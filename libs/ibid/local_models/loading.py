"""Each model is loaded once in a process, on first use."""

import asyncio
import logging
import threading
import time
from concurrent.futures import Future

from ibid.local_models.catalogue import MODELS, ModelUnavailable
from ibid.local_models.encoder import Encoder
from ibid.local_models.store import fetch

_RETRY_SECONDS = 300

_log = logging.getLogger(__name__)
_attempts: dict[str, Future[Encoder]] = {}
_retry_at: dict[str, float] = {}


async def encoder(name: str) -> Encoder:
    """After a failure it fails at once, while a new attempt is made now and then."""
    if name not in _attempts:
        _attempts[name] = attempt = Future[Encoder]()
        attempt.set_running_or_notify_cancel()  # so that one caller cannot cancel it for all
        _in_background(name, attempt)
    elif time.monotonic() > _retry_at.get(name, float("inf")):
        del _retry_at[name]
        _in_background(name, Future[Encoder]())
    try:
        return await asyncio.wrap_future(_attempts[name])
    except ModelUnavailable as error:
        raise ModelUnavailable(str(error)) from None  # a shared exception's traceback would grow


def _in_background(name: str, attempt: Future[Encoder]) -> None:
    """A download takes neither a thread from CPU work, nor the process's freedom to exit."""

    def work() -> None:
        try:
            attempt.set_result(_open(name))
        except ModelUnavailable as error:
            _log.warning("%s", error)
            _retry_at[name] = time.monotonic() + _RETRY_SECONDS
            attempt.set_exception(error)
        _attempts[name] = attempt

    threading.Thread(target=work, name=f"load-{name}", daemon=True).start()


def _open(name: str) -> Encoder:
    folder = MODELS[name].folder
    try:
        fetch(name)
        return Encoder(folder)
    except ModelUnavailable:
        raise
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise ModelUnavailable(
            f"The {name} model could not be loaded ({error}).",
            f"Delete {folder}, and it will be fetched again.",
        ) from error
