"""What went wrong with an attempt, whom it affects, and what can be done about it."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Literal

from ibid_services.model_gateway.table import Model

Kind = Literal[
    "rate_limit", "auth", "network", "provider_down", "token_exceeded", "parse_error", "unknown"
]


class Scope(Enum):
    REQUEST = auto()
    MODEL = auto()
    FREE_MODELS = auto()
    ACCOUNT = auto()


class Cure(Enum):
    NONE = auto()
    RETRY = auto()
    ROTATE = auto()
    SHORTER_PROMPT = auto()
    LONGER_ANSWER = auto()
    FEWER_PARAMETERS = auto()
    REPAIR = auto()


@dataclass(eq=False)
class Failure(Exception):
    kind: Kind
    # Always in our own words, since a provider's may quote the key or the prompt.
    detail: str
    scope: Scope = Scope.MODEL
    cure: Cure = Cure.RETRY
    # Seconds for which nothing in the scope should be called.
    wait: float = 0
    # Whether the provider turned the request away, and so charged nothing.
    refused: bool = False
    # The provider's own words, or a validator's. They never reach the ledger.
    said: str = ""


_MINUTE, _DAY = 60, 86_400
_PARKED = 5 * _MINUTE

_OVERFLOW = re.compile(
    r"context_length_exceeded|maximum context length|exceeds the context window"
    r"|exceed the configured limit|is too large|longer than the (model's )?context length"
    r"|prompt is too long|exceed context limit|exceeds the maximum number of tokens"
    r"|reduce the length of|maximum prompt length|exceeds the available context size"
    r"|exceed_context_size|request too large"
)
_STATED_WINDOW = re.compile(r"(?:length is|limit|n_ctx\W+|allowed \(|tokens >) ?(\d{4,8})\b")
_NO_MONEY = re.compile(
    r"insufficient_quota|insufficient credits|credit.balance|_(spend|usage)_limit_"
    r"|budget limit exceeded"
)
_BAD_KEY = re.compile(r"api.key.(not.valid|invalid)|(incorrect|invalid|valid) api key")
_PARAMETERS = {
    "response_format": re.compile(r"response_format|json_schema|structured output|guided_"),
    "stream_options": re.compile(r"stream_options"),
    "thinking": re.compile(r"reasoning|thinking|chat_template_kwargs"),
}
_PROSE_WAIT = re.compile(r"(?:(?:again|retry) in |retrydelay\W+)((?:[\d.]+(?:ms|h|m|s))+)")
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def classify(model: Model, status: int, body: str, headers: Mapping[str, str]) -> Failure:
    """Matches fragments of the raw body, so that its shape (object, list, text, HTML) is moot."""
    said = body[:8000].lower()
    failure = _diagnose(model, status, said, _stated_wait(said, headers))
    failure.detail = f"{failure.detail} (HTTP {status})"
    failure.said = body[:8000]
    return failure


def stated_window(failure: Failure) -> int | None:
    found = _STATED_WINDOW.search(failure.said.lower())
    return int(found[1]) if found else None


def refused_parameter(said: str) -> str:
    return next((name for name, sign in _PARAMETERS.items() if sign.search(said.lower())), "")


def _diagnose(model: Model, status: int, said: str, wait: float) -> Failure:
    if "json_validate_failed" in said or "tool_use_failed" in said:
        return Failure("parse_error", "its answer was not valid JSON", Scope.REQUEST)
    if status == 413 or _OVERFLOW.search(said):
        detail = "the prompt was too long for it"
        return Failure("token_exceeded", detail, Scope.REQUEST, Cure.SHORTER_PROMPT)
    if status == 402 and wait:
        return Failure("rate_limit", "too much is in flight", Scope.ACCOUNT, wait=wait)
    if status == 402 or _NO_MONEY.search(said):
        return _parked("the account is out of credit")
    if status == 429:
        return _rate_limit(model, said, wait)
    if status == 401 or (status == 400 and _BAD_KEY.search(said)):
        return _parked("the key was refused")
    if status == 403 and model.provider.forbidden_means_bad_key:
        return _parked("the key was refused")
    if status == 403:
        return Failure("auth", "this request was forbidden", Scope.REQUEST, Cure.NONE)
    if status in (404, 410):
        return _missing(model, status, said)
    if status >= 500 or status in (408, 409) or "degraded" in said:
        return Failure("provider_down", "it is overloaded or down", wait=wait)
    if refused_parameter(said):
        return Failure("unknown", "it refused a parameter", Scope.REQUEST, Cure.FEWER_PARAMETERS)
    return Failure("unknown", "it refused the request", Scope.REQUEST, Cure.NONE)


def _parked(detail: str) -> Failure:
    return Failure("auth", detail, Scope.ACCOUNT, Cure.NONE, _PARKED)


def _rate_limit(model: Model, said: str, wait: float) -> Failure:
    if not model.free:
        return Failure("rate_limit", "it is rate-limited", wait=wait)
    if "upstream" in said:
        return Failure("rate_limit", "it is rate-limited upstream", cure=Cure.ROTATE, wait=wait)
    if "per-day" in said or "free_tier_daily" in said:
        wait = wait or _DAY - time.time() % _DAY
        return Failure("rate_limit", "today's free calls are used up", Scope.FREE_MODELS, wait=wait)
    return Failure("rate_limit", "free models are rate-limited", Scope.FREE_MODELS, wait=wait or 10)


def _missing(model: Model, status: int, said: str) -> Failure:
    if "requested parameters" in said:
        return Failure("unknown", "no endpoint takes this request", Scope.REQUEST, Cure.NONE)
    if "data policy" in said:
        detail = "the account's privacy settings exclude it; see openrouter.ai/settings/privacy"
        return Failure("auth", detail, cure=Cure.NONE, wait=_PARKED)
    if model.provider.local:
        return Failure("provider_down", "the server has not been given it", cure=Cure.NONE)
    detail = "it is retired, or unknown to this account"
    return Failure("provider_down", detail, cure=Cure.NONE, wait=_DAY if status == 410 else _PARKED)


def _stated_wait(said: str, headers: Mapping[str, str]) -> float:
    """Seconds from now, in whichever form they were given; 0 if they were not."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        elif (after := headers.get("retry-after", ""))[:1].isalpha():
            seconds = parsedate_to_datetime(after).timestamp() - time.time()
        elif after:
            seconds = float(after)
        elif prose := _PROSE_WAIT.search(said):
            parts = re.findall(r"([\d.]+)([a-z]+)", prose[1])
            seconds = sum(float(amount) * _UNITS[unit] for amount, unit in parts)
        elif reset := re.search(
            r"x-ratelimit-reset\W+(\d{13})",
            f"x-ratelimit-reset: {headers.get('x-ratelimit-reset')} {said}",
        ):
            seconds = int(reset[1]) / 1000 - time.time()
    return min(seconds, _DAY) if seconds > 0 else 0
