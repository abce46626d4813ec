"""The FileParseService."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from ibid.cpu import compute
from ibid.errors import InvalidInput, TooLarge
from ibid.runtime import Runtime
from ibid.settings import Settings
from ibid.v1.file_parse_pb2 import ParseRequest, ParseResponse, ProbeProgramsRequest
from ibid.v1.probe_pb2 import Probes
from ibid_services.file_parse import wire
from ibid_services.file_parse.document import MEGABYTE, Job
from ibid_services.file_parse.pool import Pool

_IN_MEMORY_BYTES = 4 * MEGABYTE
_NAME_CHARACTERS = 255  # an error quotes the name, and gRPC limits an error's size


@asynccontextmanager
async def start(runtime: Runtime) -> AsyncIterator["FileParser"]:
    pool = Pool(runtime.settings.file_workers, runtime.settings.file_memory_megabytes)
    try:
        yield FileParser(runtime.settings, pool)
    finally:
        await pool.close()


class FileParser:
    def __init__(self, settings: Settings, pool: Pool) -> None:
        self._settings, self._pool = settings, pool

    async def Parse(self, requests: AsyncIterator[ParseRequest]) -> AsyncIterator[ParseResponse]:
        # Both ends are spooled, so that a slow caller holds no worker, and a file that fails
        # half-way sends no blocks.
        with SpooledTemporaryFile(_IN_MEMORY_BYTES) as replies:
            with SpooledTemporaryFile(_IN_MEMORY_BYTES) as upload:
                name = await self._receive(requests, upload)
                await self._pool.read(self._job(name), upload, replies)
            replies.seek(0)
            while reply := wire.read_frame(replies):
                yield ParseResponse.FromString(reply.body)

    async def ProbePrograms(self, request: ProbeProgramsRequest) -> Probes:
        from ibid_services.file_parse.ocr import probe

        return Probes(probes=[await compute(probe, self._settings.ocr_languages)])

    async def _receive(self, requests: AsyncIterator[ParseRequest], upload: IO[bytes]) -> str:
        name, limit = "", self._settings.file_max_megabytes
        async for request in requests:
            if not (name := name or request.file_name[-_NAME_CHARACTERS:]):
                break
            upload.write(request.data)
            if upload.tell() > limit * MEGABYTE:
                raise TooLarge(
                    f"{name} is larger than {limit} MB.",
                    "Split it, or raise IBID_FILE_MAX_MEGABYTES.",
                )
        if not name:
            raise InvalidInput("The file has no name.", "Set file_name in the first chunk.")
        return name

    def _job(self, name: str) -> Job:
        settings = self._settings
        return Job(
            name=name,
            max_megabytes=settings.file_max_megabytes,
            max_pages=settings.file_max_pages,
            max_seconds=settings.file_max_seconds,
            ocr_languages=settings.ocr_languages,
        )
