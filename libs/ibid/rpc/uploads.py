"""Files cross gRPC in chunks, so that none meets the limit on a message's size."""

from collections.abc import Iterator

CHUNK_BYTES = 1 << 20


def chunks(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """Each chunk's `file_name` and `data`. An empty file is one empty chunk."""
    for start in range(0, max(1, len(data)), CHUNK_BYTES):
        yield "" if start else name, data[start : start + CHUNK_BYTES]
