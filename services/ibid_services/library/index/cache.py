"""What has been worked out from a workspace's rows, kept until they change."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sized
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T", bound=Sized)

_MOST_WORKSPACES = 1000


@dataclass
class _Slot(Generic[T]):
    revision: int | None = None
    value: T | None = None
    loading: threading.Lock = field(default_factory=threading.Lock)


class RevisionCache(Generic[T]):
    """Drops the least recently used values once their lengths add up to more than `capacity`."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._slots: OrderedDict[str, _Slot[T]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, workspace: str, revision: int, load: Callable[[], T]) -> T:
        with self._lock:
            slot = self._slots.setdefault(workspace, _Slot())
            self._slots.move_to_end(workspace)
        with slot.loading:  # a run's sections all ask at once, and one load serves them all
            if slot.value is None or slot.revision != revision:
                slot.value = None  # so that the old and the new are not in memory together
                slot.value, slot.revision = load(), revision
                self._trim()
            return slot.value

    def forget(self, workspace: str) -> None:
        with self._lock:
            self._slots.pop(workspace, None)

    def _trim(self) -> None:
        with self._lock:
            sizes = {workspace: len(slot.value or ()) for workspace, slot in self._slots.items()}
            excess = sum(sizes.values()) - self._capacity
            for workspace in list(sizes)[:-1]:
                if excess > 0 or len(self._slots) > _MOST_WORKSPACES:
                    excess -= sizes[workspace]
                    del self._slots[workspace]
