"""Reading a request's body, as JSON or as uploaded files."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from ibid.errors import InvalidInput
from ibid.rpc.uploads import CHUNK_BYTES
from ibid_gateway.http.exchange import Exchange
from ibid_gateway.http.failures import Json

JSON_MEGABYTES = 32


async def read_body(request: Exchange, megabytes: int = JSON_MEGABYTES) -> bytes:
    return b"".join([chunk async for chunk in request.chunks(megabytes)])


def json_object(body: bytes) -> Json:
    """No body at all is an empty object."""
    try:
        value = json.loads(body.strip() or b"{}")
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"The body is not JSON: {error}.", "Send a JSON object.") from None
    if not isinstance(value, dict):
        raise InvalidInput("The body is JSON, but not an object.", "Put its fields in braces.")
    return value


class _Form(MultiPartParser):
    """Starlette's parser alone drops the last file of a body that was cut short."""

    is_whole = False

    def on_end(self) -> None:
        self.is_whole = True


async def read_files(request: Exchange, most: int) -> list[UploadFile]:
    """Large files wait in nameless temporary files, so that a bad request changes nothing."""
    remedy = (
        f"Send multipart/form-data with up to {most} named files, as `curl -F file=@a.pdf` does."
    )
    if "multipart/form-data" not in request.headers.get("content-type", "").lower():
        raise InvalidInput("The body is not a form.", remedy)
    async with aclosing(request.chunks(request.settings.request_megabytes)) as chunks:
        parser = _Form(request.headers, chunks, max_files=most, max_fields=10)
        try:
            form = await parser.parse()
        except MultiPartException as error:
            raise InvalidInput(error.message, remedy) from None
    request.clean_up.push_async_callback(form.close)
    if not parser.is_whole:
        raise InvalidInput("The form stops before its closing boundary.", "Send it again.")
    parts = [part for _, part in form.multi_items()]
    files = [part for part in parts if isinstance(part, UploadFile) and part.filename]
    if not files or len(files) < len(parts):
        raise InvalidInput("The form is empty, or a part of it has no file name.", remedy)
    return files


async def file_chunks(files: list[UploadFile]) -> AsyncIterator[tuple[str, bytes]]:
    """As `ibid.rpc.uploads.chunks`, but never holding a whole file."""
    for file in files:
        yield file.filename or "", await file.read(CHUNK_BYTES)
        while data := await file.read(CHUNK_BYTES):
            yield "", data
