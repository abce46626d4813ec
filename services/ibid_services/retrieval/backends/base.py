"""What a search back end is. A plug-in needs only this module."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from enum import Enum, auto
from typing import Annotated, ClassVar

import httpx
from pydantic import BeforeValidator, SecretStr
from pydantic.dataclasses import dataclass as validated

from ibid.fetching.pacing import Rate
from ibid.settings import Settings
from ibid.v1.evidence_pb2 import Search

_MOST_CHARACTERS = 390
_MOST_WORDS = 50
_MOST_SITES = 6
_BLOCKED_SECONDS = 20
_OUT_OF_CREDIT_SECONDS = 900

# JSON can spell characters that UTF-8 or a database cannot hold.
_Text = Annotated[str, BeforeValidator(lambda text: re.sub("[\0\ud800-\udfff]", "", text))]


@dataclass(frozen=True)
class Query:
    """The filters are hints: whatever a back end returns is filtered again."""

    text: str
    language: str = ""
    after: date | None = None
    before: date | None = None
    include_sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    # Not compared, so that a run does not repeat a search only for its pictures.
    images: bool = field(default=False, compare=False)

    def trimmed(self, reserved: str = "") -> str:
        """The text and then `reserved`, within the 400 characters and 50 words that all accept."""
        words = self.text.split()[: _MOST_WORDS - len(reserved.split())]
        return f"{' '.join(words)[: _MOST_CHARACTERS - len(reserved)]} {reserved}".strip()

    def with_operators(self) -> str:
        """For engines that understand `site:`."""
        wanted = " OR ".join(f"site:{site}" for site in self.include_sites[:_MOST_SITES])
        unwanted = " ".join(f"-site:{site}" for site in self.exclude_sites[:_MOST_SITES])
        operators = wanted or unwanted
        return self.trimmed(operators if len(operators) < _MOST_CHARACTERS // 2 else "")

    def period(self) -> tuple[date, date] | None:
        """Both ends of the date range, if it has either."""
        if not (self.after or self.before):
            return None
        return self.after or date(1970, 1, 1), self.before or datetime.now(UTC).date()

    def recency(self) -> str | None:
        """The shortest of `day`, `month` and `year` that reaches back to `after`."""
        if not self.after:
            return None
        age = (datetime.now(UTC).date() - self.after).days
        spans = {"day": 1, "month": 28, "year": 365}
        return next((name for name, days in spans.items() if age < days), None)


@validated(frozen=True)
class Hit:
    url: _Text
    title: _Text = ""
    # `YYYY-MM-DD`, or as much of that as is known.
    published: str = ""
    # The page's text, or a paper's abstract. With none, the page is fetched.
    text: _Text = ""
    scholarly: bool = False


@validated(frozen=True)
class Picture:
    url: _Text
    title: _Text = ""
    page_url: _Text = ""


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    pictures: list[Picture] = field(default_factory=list)


class SearchError(Exception):
    """The back end did not search. The message gives the cause, then the remedy."""

    outcome: Search.Outcome.ValueType = Search.FAILED

    def __init__(self, problem: str, *, rest: float = 0) -> None:
        super().__init__(problem)
        # For how many seconds no run is to ask it again.
        self.rest = rest


class Blocked(SearchError):
    outcome = Search.BLOCKED


class MaybeBlocked(Blocked):
    """No results, from a back end that says the same when it is blocked."""


class OutOfCredit(SearchError):
    outcome = Search.OUT_OF_CREDIT

    def __init__(self, problem: str) -> None:
        super().__init__(problem, rest=_OUT_OF_CREDIT_SECONDS)


class Covers(Enum):
    WEB = auto()
    # Part of the web, so finding nothing there settles nothing.
    ONE_SITE = auto()
    PAPERS = auto()


class Backend(ABC):
    name: ClassVar[str]
    covers: ClassVar[Covers] = Covers.WEB
    # The variable that holds its key or address, if it needs one.
    needs: ClassVar[str] = ""
    # Kept to by all runs and replicas together.
    rate: Rate | None = None
    # How many requests one process may have open.
    at_once: ClassVar[int] = 32

    def __init__(self, settings: Settings, http: httpx.AsyncClient) -> None:
        self.settings, self.http = settings, http

    def is_configured(self) -> bool:
        return True

    @abstractmethod
    async def search(self, query: Query) -> Results:
        """Best first. Empty only if nothing matched; otherwise it raises a `SearchError`."""

    def checked(self, reply: httpx.Response) -> httpx.Response:
        """Raises what a failed reply usually means. Never quotes it: it may repeat the key."""
        status = reply.status_code
        if reply.is_success:
            return reply
        if status == 402:
            raise self.out_of_credit()
        if status in (401, 403) and self.needs.endswith("_KEY"):
            raise self.key_refused()
        if status in (403, 429):
            raise Blocked(
                f"{self.name} is turning searches away ({status}). Wait, or add another back end.",
                rest=_retry_after(reply.headers),
            )
        raise SearchError(f"{self.name} answered {status}. Check its address, or try again later.")

    def out_of_credit(self) -> OutOfCredit:
        return OutOfCredit(f"The {self.name} allowance is spent. Raise it, or add a back end.")

    def key_refused(self) -> SearchError:
        return SearchError(f"{self.name} refused the key. Check {self.needs}.")


def _retry_after(headers: Mapping[str, str]) -> float:
    seconds = headers.get("Retry-After", "")
    return min(int(seconds), 3600) if seconds.isdecimal() else _BLOCKED_SECONDS


def iso_date(text: str | None) -> str:
    """The date of a timestamp, or of the likes of `Mar 3, 2024`. Empty for `2 days ago`."""
    for form, value in (("%Y-%m-%d", (text or "")[:10]), ("%b %d, %Y", text or "")):
        try:
            return datetime.strptime(value, form).replace(tzinfo=UTC).date().isoformat()
        except ValueError:
            continue
    return ""


def revealed(key: SecretStr | None) -> str:
    return key.get_secret_value() if key else ""
