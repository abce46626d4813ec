"""The tasks of this process that wait to hear of a topic."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Listeners:
    def __init__(self) -> None:
        self._events: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    @contextmanager
    def listen(self, topic: str) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._events[topic].add(event)
        try:
            yield event
        finally:
            self._events[topic].remove(event)
            if not self._events[topic]:
                del self._events[topic]

    def wake(self, topic: str) -> None:
        for event in self._events.get(topic, ()):
            event.set()
