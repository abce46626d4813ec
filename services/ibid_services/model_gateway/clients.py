"""One adapter for each provider, made when it is first needed."""

from __future__ import annotations

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from ibid.cpu import compute
from ibid_services.model_gateway.table import Provider

if TYPE_CHECKING:
    from ibid_services.model_gateway.adapter import Adapter


class Clients:
    def __init__(self) -> None:
        self._adapters: dict[str, Adapter] = {}
        self._making = asyncio.Lock()

    async def of(self, provider: Provider) -> Adapter:
        async with self._making:
            if provider.name not in self._adapters:
                self._adapters[provider.name] = await compute(_make, provider)
        return self._adapters[provider.name]

    async def close(self) -> None:
        for adapter in self._adapters.values():
            await adapter.close()


def _make(provider: Provider) -> Adapter:
    """Nearly a second of imports, which an installation without a provider never pays."""
    from ibid_services.model_gateway.adapter import Adapter

    for needed_by_answers in ("jsonschema", "json_repair"):
        import_module(needed_by_answers)
    return Adapter(provider)
