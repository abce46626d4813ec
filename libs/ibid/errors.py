"""Every failure that Ibid reports, with its gRPC status, HTTP status and exit code."""

from typing import ClassVar


class IbidError(Exception):
    """A failure whose message gives the cause, then the remedy."""

    reason: ClassVar[str] = "INTERNAL"
    grpc_status: ClassVar[str] = "INTERNAL"
    http_status: ClassVar[int] = 500
    exit_code: ClassVar[int] = 1
    _by_reason: ClassVar[dict[str, type["IbidError"]]] = {}

    def __init__(self, cause: str, remedy: str = "", *, retry_after: float = 0) -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.retry_after = retry_after

    def __init_subclass__(cls) -> None:
        IbidError._by_reason.setdefault(cls.reason, cls)

    @staticmethod
    def named(reason: str) -> type["IbidError"]:
        return IbidError._by_reason.get(reason, IbidError)


class InvalidInput(IbidError):
    reason, grpc_status, http_status, exit_code = "INVALID_INPUT", "INVALID_ARGUMENT", 400, 2


class BadSetting(InvalidInput):
    reason = "BAD_SETTING"


class UnreadableFile(InvalidInput):
    reason, http_status = "UNREADABLE_FILE", 422


class TooLarge(InvalidInput):
    reason, http_status = "TOO_LARGE", 413


class Unauthenticated(IbidError):
    reason, grpc_status, http_status, exit_code = "UNAUTHENTICATED", "UNAUTHENTICATED", 401, 2


class Forbidden(IbidError):
    reason, grpc_status, http_status, exit_code = "FORBIDDEN", "PERMISSION_DENIED", 403, 2


class NotFound(IbidError):
    reason, grpc_status, http_status, exit_code = "NOT_FOUND", "NOT_FOUND", 404, 2


class AlreadyExists(IbidError):
    reason, grpc_status, http_status, exit_code = "ALREADY_EXISTS", "ALREADY_EXISTS", 409, 2


class WrongState(IbidError):
    """The request is sound, but not now, or not on this installation."""

    reason, grpc_status, http_status = "WRONG_STATE", "FAILED_PRECONDITION", 409


class RateLimited(IbidError):
    reason, grpc_status, http_status = "RATE_LIMITED", "RESOURCE_EXHAUSTED", 429


class TimedOut(IbidError):
    reason, grpc_status, http_status = "TIMED_OUT", "DEADLINE_EXCEEDED", 504


class Unavailable(IbidError):
    """A part of Ibid cannot be reached. Trying again may work."""

    reason, grpc_status, http_status = "UNAVAILABLE", "UNAVAILABLE", 503


class SearchFailed(WrongState):
    reason = "SEARCH_FAILED"


class NoAnswer(WrongState):
    """The model gateway has done all it can, so callers carry on without a model."""

    reason = "NO_ANSWER"


class NoModel(NoAnswer):
    reason = "NO_MODEL"


class ProvidersDown(NoAnswer):
    reason = "PROVIDERS_DOWN"


class BudgetExhausted(NoAnswer):
    reason = "BUDGET_EXHAUSTED"
