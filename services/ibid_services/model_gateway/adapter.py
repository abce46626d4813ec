"""The one wire protocol: OpenAI's chat completions. Slow to import, so `clients` loads it."""

import asyncio
import json
import os
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote
from urllib.request import getproxies

import aiohttp
import httpx2
import openai

from ibid_services.model_gateway.failures import Failure, classify
from ibid_services.model_gateway.table import Json, Model, Provider

_POLL_SECONDS = 0.5
_CONNECT_SECONDS = 10
_GATHER_SECONDS = 0.06
_EAGER_READS = 16
_BACKLOG_BYTES = 8192  # a read this large means that the reader is behind already
_Stream = openai.AsyncStream[object]


class Adapter:
    """It has no retries, and no deadline but to connect: those are the caller's."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        key = provider.api_key.get_secret_value() if provider.api_key else "none"
        headers = {} if provider.name == "openai" else _without_openais_headers(key)
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=provider.base_url,
            default_headers=headers
            | {k: v.get_secret_value() for k, v in provider.headers.items()},
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=_http_client(provider),
        )

    async def close(self) -> None:
        await self._client.close()

    async def offered(self) -> list[str]:
        with _as_failure(Model(provider=self._provider, id="")):
            listing: Any = await self._client.get("/models", cast_to=object)
            return sorted(str(entry["id"]) for entry in listing["data"])

    async def chunks(self, model: Model, body: Json) -> AsyncGenerator[Json]:
        """Plain dictionaries, as building the SDK's types would double the cost of a chunk."""
        with _as_failure(model):
            async with await self._open(body) as stream:
                if "json" in stream.response.headers.get("content-type", ""):
                    yield _checked(model, json.loads(await stream.response.aread()))
                    return
                stream.response.stream = _Gathered(stream.response.stream)
                async for chunk in stream:
                    yield _checked(model, chunk)

    async def _open(self, body: Json) -> _Stream:
        stream = await self._client.post(
            "/chat/completions", body=body, cast_to=object, stream=True, stream_cls=_Stream
        )
        request_id = stream.response.headers.get("nvcf-reqid")
        while stream.response.status_code == 202:
            await stream.close()
            if not (request_id and self._provider.status_url):
                raise Failure("provider_down", "it queued the request, and there is no status_url")
            await asyncio.sleep(_POLL_SECONDS)
            address = self._provider.status_url.replace("{id}", quote(request_id, safe=""))
            stream = await self._client.get(
                address, cast_to=object, stream=True, stream_cls=_Stream
            )
        return stream


class _Gathered(httpx2.AsyncByteStream):
    """Lets bytes gather once an answer is under way: a read costs more than a chunk does."""

    def __init__(self, body: Any) -> None:
        self._body = body

    async def __aiter__(self) -> AsyncIterator[bytes]:
        reads = 0
        async for block in self._body:
            yield block
            reads += 1
            if reads > _EAGER_READS and len(block) < _BACKLOG_BYTES and b"[DONE]" not in block:
                await asyncio.sleep(_GATHER_SECONDS)

    async def aclose(self) -> None:
        await self._body.aclose()


def _without_openais_headers(key: str) -> dict[str, Any]:
    """The SDK takes headers from OpenAI's variables, and would send them to any provider."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = [
        "OpenAI-Organization",
        "OpenAI-Project",
        *(h.partition(":")[0].strip() for h in custom),
    ]
    omitted = {name: openai.Omit() for name in names if name.lower() != "authorization"}
    return {**omitted, "Authorization": f"Bearer {key}"}


def _http_client(provider: Provider) -> httpx2.AsyncClient:
    """aiohttp reads a stream for much less CPU, but cannot speak SOCKS."""
    if provider.proxy:
        return openai.DefaultAsyncHttpxClient(proxy=provider.proxy.get_secret_value())
    if getproxies().keys() & {"http", "https", "all"} and not provider.local:
        return openai.DefaultAsyncHttpxClient()
    return openai.DefaultAioHttpClient(trust_env=not provider.local)


def _checked(model: Model, chunk: Any) -> Json:
    """A 200 can hold an error, at the top or in a choice."""
    if isinstance(chunk, list):
        chunk = chunk[0]
    for place in (chunk, *(chunk.get("choices") or ())):
        if error := place.get("error"):
            raise _inside_a_200(model, error)
    return chunk  # type: ignore[no-any-return]


def _inside_a_200(model: Model, error: object) -> Failure:
    code = error.get("code") if isinstance(error, dict) else None
    status = code if isinstance(code, int) and 400 <= code < 600 else 502
    said = json.dumps(error)
    return classify(model, 429 if status == 502 and "rate_limit" in said else status, said, {})


@contextmanager
def _as_failure(model: Model) -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        said = error.body if isinstance(error.body, str) else json.dumps(error.body)
        failure = classify(model, error.status_code, said, error.response.headers)
        failure.refused = True
        raise failure from None
    except (openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError, OSError):
        raise Failure("network", "the connection failed or broke") from None
    except openai.APIError as error:
        raise _inside_a_200(model, error.body) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Failure("parse_error", "its reply was not in OpenAI's format") from None
