"""Searches and pages that outlast a run. Each user has their own."""

import hashlib
import time
import zlib
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import TypeAdapter

from ibid.cpu import compute
from ibid.shared import SharedState
from ibid.v1.evidence_pb2 import Scope

T = TypeVar("T")

_KEEP_SECONDS = 24 * 3600
_FRESH_SECONDS = 15 * 60
_MOST_BYTES = 2 << 20
# Part of every key, so that entries in an earlier form are never read.
_FORMAT = 2

_codecs: dict[type, TypeAdapter[tuple[float, Any]]] = {}


@dataclass(frozen=True)
class Cache:
    shared: SharedState
    user: str
    scope: Scope

    async def get(self, kind: type[T], name: str) -> T | None:
        if self.scope.no_cache or not (entry := await self.shared.get(self._key(kind, name))):
            return None
        stored, value = await compute(lambda: _codec(kind).validate_json(zlib.decompress(entry)))
        stale = self.scope.time_sensitive and time.time() - stored > _FRESH_SECONDS
        return None if stale else value

    async def put(self, name: str, value: object) -> None:
        if self.scope.ephemeral:
            return
        codec = _codec(type(value))
        entry = await compute(lambda: zlib.compress(codec.dump_json((time.time(), value)), 1))
        if len(entry) <= _MOST_BYTES:
            await self.shared.set(self._key(type(value), name), entry, _KEEP_SECONDS)

    def _key(self, kind: type, name: str) -> str:
        digest = hashlib.sha256(f"{_FORMAT} {kind.__name__} {name}".encode()).hexdigest()
        return f"{prefix_for(self.user)}{digest}"


def prefix_for(user: str) -> str:
    return f"web/{user}/"


def _codec(kind: Any) -> TypeAdapter[tuple[float, Any]]:
    if kind not in _codecs:
        _codecs[kind] = TypeAdapter(tuple[float, kind])
    return _codecs[kind]
