"""One request to one provider, from the moment that it is sent until its cost is known."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any

from opentelemetry import trace

from ibid.v1.spending_pb2 import Attempt, Usage
from ibid_services.model_gateway.failures import Cure, Failure, Scope
from ibid_services.model_gateway.metrics import note_attempt
from ibid_services.model_gateway.prompting import Prompt, estimate_tokens
from ibid_services.model_gateway.table import Json, Model

if TYPE_CHECKING:
    from ibid_services.model_gateway.adapter import Adapter

_log = logging.getLogger(__name__)
_tracer = trace.get_tracer("ibid")

# A provider that sends this many characters for each token allowed is ignoring the limit.
_MOST_CHARACTERS_PER_TOKEN = 16
_EAGER_TEXTS = 3  # it can take this many tokens to tell an answer's first word from thinking


class Exchange:
    def __init__(
        self,
        adapter: Adapter,
        model: Model,
        prompt: Prompt,
        output_tokens: int,
        attempt: Attempt,
    ) -> None:
        self.model, self.prompt, self.attempt = model, prompt, attempt
        self._limit = output_tokens
        self.started = self._last_heard = time.monotonic()
        # Done at the first token, thinking included, or else with the failure that came instead.
        self.begun: asyncio.Future[Failure | None] = asyncio.get_running_loop().create_future()
        self._unread: list[str] = []
        self._news = asyncio.Event()
        self._characters = self._estimated_output = 0
        self._finish_reason = ""
        self._reported: Json = {}
        self._failure: Failure | None = None
        self._span = _tracer.start_span(f"chat {model.id}", kind=trace.SpanKind.CLIENT)
        self._reading = asyncio.create_task(self._read(adapter))

    async def texts(self, gather_seconds: float, deadline: float) -> AsyncIterator[str]:
        """The first texts at once, then what has gathered. Raises `Failure` unless it is whole."""
        pauses = chain([0.0] * _EAGER_TEXTS, repeat(gather_seconds))
        while True:
            ended = self._reading.done()
            self._news.clear()
            if self._unread:
                text, self._unread = "".join(self._unread), []
                yield text
                if pause := next(pauses):
                    await asyncio.wait([self._reading], timeout=pause)
            elif not ended:
                await self._wait_for_news(deadline)
            elif self._failure:
                raise self._failure
            else:
                return
            if time.monotonic() > deadline and not self._reading.done():
                raise Failure("network", "it did not finish in time", Scope.REQUEST, Cure.NONE)

    def end(self, outcome: Attempt.Outcome.ValueType, failure: Failure | None = None) -> None:
        """Closes the connection, and completes `attempt`."""
        self._reading.cancel()
        self.attempt.outcome = outcome
        if failure:
            self.attempt.failure, self.attempt.detail = failure.kind, failure.detail
            self._span.set_attribute("error.type", failure.kind)
            self._span.set_status(trace.StatusCode.ERROR, failure.detail)
        self.attempt.usage.CopyFrom(Usage() if failure and failure.refused else self._usage())
        self.attempt.usage.model_calls = 1
        self.attempt.usage.seconds = time.monotonic() - self.started
        self._span.set_attributes(self._attributes())
        self._span.end()
        note_attempt(self.attempt)

    async def _wait_for_news(self, deadline: float) -> None:
        silent_until = self._last_heard + self.model.provider.idle_seconds
        if time.monotonic() >= silent_until:
            raise Failure("network", "it fell silent part-way")
        with suppress(TimeoutError):
            async with asyncio.timeout(min(silent_until, deadline) - time.monotonic()):
                await self._news.wait()

    async def _read(self, adapter: Adapter) -> None:
        limit = {self.model.provider.limit_field: self._limit}
        try:
            async with (
                asyncio.timeout(self.model.provider.first_token_seconds) as patience,
                aclosing(adapter.chunks(self.model, self.prompt.body | limit)) as chunks,
            ):
                async for chunk in chunks:
                    if self._take(chunk) and not self.begun.done():
                        patience.reschedule(None)
                        self.attempt.first_token_seconds = self._last_heard - self.started
                        self.begun.set_result(None)
            self._failure = self._judge_ending()
        except TimeoutError:
            self._failure = Failure("network", "it did not begin to answer in time")
        except (LookupError, TypeError, AttributeError):
            self._failure = Failure("parse_error", "its reply was not in OpenAI's format")
        except Failure as failure:
            self._failure = failure
        except Exception as error:
            _log.exception("The call to %s failed", self.model.name)
            detail = f"Ibid met an unexpected {type(error).__name__}"
            self._failure = Failure("unknown", detail, Scope.REQUEST, Cure.NONE)
        finally:
            self._news.set()
            if not self.begun.done():
                self.begun.set_result(self._failure or Failure("unknown", "it gave no answer"))

    def _take(self, chunk: Json) -> bool:
        """Whether the chunk is progress. One with only a role, or usage, is not."""
        self._reported |= chunk.get("usage") or {}
        if not chunk.get("choices"):
            return False
        choice = chunk["choices"][0]
        self._finish_reason = choice.get("finish_reason") or self._finish_reason
        delta = choice.get("delta") or choice.get("message") or {}
        text = _text_of(delta.get("content"))
        heard = text or delta.get("reasoning_content") or delta.get("reasoning")
        if not (heard or delta.get("content")):
            return False
        self._last_heard = time.monotonic()
        self._characters += len(heard or "")
        self._estimated_output += estimate_tokens(heard) if heard and len(heard) > 8 else 1
        if self._characters > self._limit * _MOST_CHARACTERS_PER_TOKEN:
            raise Failure("token_exceeded", "it wrote past its limit", cure=Cure.NONE)
        if text:
            self._unread.append(text)
            self._news.set()
        return True

    def _judge_ending(self) -> Failure | None:
        match self._finish_reason:
            case "length":
                detail = "its answer was cut off at the output limit"
                return Failure("token_exceeded", detail, Scope.REQUEST, Cure.LONGER_ANSWER)
            case "content_filter":
                return Failure("unknown", "a content filter stopped it", Scope.REQUEST, Cure.NONE)
            case "" | "error":
                return Failure("network", "its answer stopped without an end")
        return None if self.begun.done() else Failure("provider_down", "its answer was empty")

    def _usage(self) -> Usage:
        """What the provider reported, or else an estimate: a loser may be billed too."""
        reported = {k: v for k, v in self._reported.items() if isinstance(v, int | float) and v > 0}
        sent = int(reported.get("prompt_tokens", self.prompt.tokens))
        # xAI counts thinking in the total alone.
        received = max(reported.get("completion_tokens", 0), reported.get("total_tokens", 0) - sent)
        if not (received and self._finish_reason):  # a running count may lag behind the stream
            received = max(received, min(self._estimated_output, self._limit))
        if self.model.provider.local and sent < self.prompt.tokens / 3:
            _log.warning(
                "%s counted %d tokens of a prompt of about %d, so it may have cut it. Give the "
                "server a longer context (OLLAMA_CONTEXT_LENGTH), or lower `context` in ibid.toml.",
                *(self.model.name, sent, self.prompt.tokens),
            )
        cost = reported.get("cost", self.model.cost(sent, int(received)))
        return Usage(prompt_tokens=sent, completion_tokens=int(received), cost_usd=cost)

    def _attributes(self) -> dict[str, Any]:
        return {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": self.model.provider.name,
            "gen_ai.request.model": self.model.id,
            "gen_ai.request.max_tokens": self._limit,
            "gen_ai.response.finish_reasons": [str(self._finish_reason)],
            "gen_ai.response.time_to_first_chunk": self.attempt.first_token_seconds,
            "gen_ai.usage.input_tokens": self.attempt.usage.prompt_tokens,
            "gen_ai.usage.output_tokens": self.attempt.usage.completion_tokens,
            "ibid.cost_usd": self.attempt.usage.cost_usd,
            "ibid.outcome": Attempt.Outcome.Name(self.attempt.outcome),
        }


def _text_of(content: Any) -> str:
    """Mistral's models send a list of parts, of which some are thinking."""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return (content or "").encode(errors="replace").decode()
