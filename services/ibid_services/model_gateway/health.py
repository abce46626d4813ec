"""What is known to be down, and how fast each provider may be called. Replicas share both."""

import asyncio
import hashlib
import json
import logging
import time
from typing import NamedTuple

from ibid.shared import SharedState
from ibid_services.model_gateway.failures import Cure, Failure, Scope
from ibid_services.model_gateway.table import Model, Provider

_log = logging.getLogger(__name__)

_SHAKY_SECONDS = 30
_FRESH_SECONDS = 1


class Trouble(NamedTuple):
    detail: str
    # No call is made before this time. After it, while the mark lasts, the model is tried last.
    until: float
    # Whether it is not worth waiting for: a refused key, or a retired model.
    lasting: bool

    @property
    def wait(self) -> float:
        return max(0, self.until - time.time())


class Health:
    def __init__(self, shared: SharedState) -> None:
        self._shared = shared
        # The calls that open a run ask the same questions within a moment of each other.
        self._recent: dict[str, tuple[float, Trouble | None]] = {}
        self._reading = asyncio.Lock()

    async def trouble(self, model: Model) -> Trouble | None:
        marks = [await self._read(key) for key in _keys(model).values()]
        return max(filter(None, marks), key=lambda mark: mark.until, default=None)

    async def report(self, model: Model, failure: Failure) -> None:
        # Whoever runs a local server mends it and tries again at once.
        if failure.scope is Scope.REQUEST or model.provider.local:
            return
        key = _keys(model)[failure.scope]
        lasting = failure.cure is Cure.NONE and failure.wait > 0
        trouble = Trouble(failure.detail, time.time() + failure.wait, lasting)
        if (known := await self._read(key)) and known.wait > failure.wait:
            return
        if failure.wait > _SHAKY_SECONDS and not known:
            _log.warning("Skipping %s for %.0f s: %s", model.name, failure.wait, failure.detail)
        self._recent[key] = (time.monotonic(), trouble)
        await self._shared.set(key, json.dumps(trouble).encode(), failure.wait or _SHAKY_SECONDS)

    async def clear(self, model: Model) -> None:
        for key in _keys(model).values():
            await self._shared.forget(key)
            self._recent.pop(key, None)

    async def pace(self, model: Model) -> float:
        """Counts a request and returns 0, or says how long to wait. A window allows a burst."""
        provider = model.provider
        limit = provider.free_requests_per_minute if model.free else provider.requests_per_minute
        key = f"model-pace/{_account(provider)}/{'free' if model.free else 'all'}"
        return await self._shared.take(key, limit, 60) if limit else 0

    async def _read(self, key: str) -> Trouble | None:
        async with self._reading:
            now = time.monotonic()
            self._recent = {k: v for k, v in self._recent.items() if v[0] > now - _FRESH_SECONDS}
            if key not in self._recent:
                stored = await self._shared.get(key)
                self._recent.setdefault(
                    key, (now, Trouble(*json.loads(stored)) if stored else None)
                )
            return self._recent[key][1]


def _keys(model: Model) -> dict[Scope, str]:
    root = f"model-health/{_account(model.provider)}"
    keys = {Scope.ACCOUNT: f"{root}/account", Scope.MODEL: f"{root}/model/{model.id}/"}
    return keys | ({Scope.FREE_MODELS: f"{root}/free"} if model.free else {})


def _account(provider: Provider) -> str:
    """A new key or address starts with a clean record."""
    key = provider.api_key.get_secret_value() if provider.api_key else ""
    return (
        f"{provider.name}-{hashlib.sha256(f'{provider.base_url} {key}'.encode()).hexdigest()[:12]}"
    )
