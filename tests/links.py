"""A connection that a test can cut."""

import asyncio
from contextlib import asynccontextmanager, suppress


@asynccontextmanager
async def breakable_link(address):
    """Yields an address that leads to the given one, and a function that cuts every connection."""
    ends = []

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                writer.write(data)
        writer.close()

    async def join(reader, writer):
        far_reader, far_writer = await asyncio.open_connection(*address.split(":"))
        ends.extend((writer, far_writer))
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    def cut():
        while ends:
            ends.pop().transport.abort()

    async with await asyncio.start_server(join, "127.0.0.1") as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", cut
        cut()
