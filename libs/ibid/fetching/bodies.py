"""Reading a response without letting it fill the memory."""

import zlib

import httpx

ACCEPT_ENCODING = {"Accept-Encoding": "gzip"}
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


async def read_at_most(response: httpx.Response, limit: int) -> bytes:
    """The body's first `limit` bytes. httpx would inflate each chunk whole, however far."""
    encoding = response.headers.get("Content-Encoding", "").lower()
    if encoding in ("br", "zstd") or "," in encoding:
        raise httpx.DecodingError("it is compressed in a way that was not asked for")
    packed = encoding in ("gzip", "x-gzip", "deflate")
    inflater, body = zlib.decompressobj(_GZIP_OR_ZLIB), bytearray()
    async for chunk in response.aiter_raw():
        try:
            body += inflater.decompress(chunk, limit - len(body)) if packed else chunk
        except zlib.error:
            raise httpx.DecodingError("its compression is damaged") from None
        if len(body) >= limit or inflater.eof:
            break
    return bytes(body[:limit])
