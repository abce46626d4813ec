"""Reading a request's body, as JSON or as uploaded files."""

import base64
import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from ibid.cpu import compute
from ibid.errors import InvalidInput
from ibid.rpc.uploads import CHUNK_BYTES
from ibid_gateway.http.exchange import Exchange
from ibid_gateway.http.failures import SEE_DOCS, Json

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)

JSON_MEGABYTES = 32
_BYTES_WORTH_A_THREAD = 100_000
_DATA_URL = re.compile(r"data:[^,]{0,200};base64,")


async def convert(size: int, work: Callable[[], T]) -> T:
    """Small messages are not worth a place in the queue behind the local models."""
    return await compute(work) if size > _BYTES_WORTH_A_THREAD else work()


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


async def read_model(request: Exchange, model: type[Model]) -> Model:
    body = await read_body(request)
    try:
        return await convert(len(body), lambda: model.model_validate_json(body))
    except ValidationError as error:
        first = error.errors()[0]
        steps = [str(step) for step in first["loc"] if "[" not in str(step)]  # less a union's arms
        place = ".".join(steps)[:200] or "the body"
        raise InvalidInput(f"In {place}: {first['msg']}.", SEE_DOCS) from None


def is_data_url(content: str) -> bool:
    return bool(_DATA_URL.match(content))


def from_base64(content: str) -> bytes | None:
    """Bare or as a data URL, on one line or several."""
    encoded = content.partition(",")[2] if is_data_url(content) else content
    try:
        return base64.b64decode("".join(encoded.splitlines()), validate=True)
    except ValueError:
        return None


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
