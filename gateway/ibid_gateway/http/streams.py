"""Server-sent events."""

import json
from collections.abc import AsyncIterator, Callable

from sse_starlette import EventSourceResponse, ServerSentEvent

from ibid.errors import IbidError
from ibid_gateway.http.failures import Json, reportable

_HEARTBEAT_SECONDS = 10


def event(name: str | None, data: Json, sequence: int | None = None) -> ServerSentEvent:
    # ASCII only: some clients also split lines at U+2028 and U+0085.
    text = json.dumps(data, separators=(",", ":"))
    return ServerSentEvent(text, event=name, id=str(sequence) if sequence else None, sep="\n")


def event_stream(
    events: AsyncIterator[ServerSentEvent], on_error: Callable[[IbidError], ServerSentEvent]
) -> EventSourceResponse:
    """The status has been sent by the time that a stream fails, so it ends with `on_error`."""

    async def to_the_end() -> AsyncIterator[ServerSentEvent]:
        try:
            async for each in events:
                yield each
        except Exception as failure:
            yield on_error(reportable(failure))

    return EventSourceResponse(
        to_the_end(), headers={"Cache-Control": "no-cache"}, ping=_HEARTBEAT_SECONDS, sep="\n"
    )
