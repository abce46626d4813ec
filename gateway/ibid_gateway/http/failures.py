"""Errors as HTTP replies."""

import logging
import math
from collections.abc import Callable
from typing import Any

from starlette.responses import JSONResponse, Response

from ibid.errors import BadSetting, IbidError, InvalidInput, Unauthenticated, Unavailable

Json = dict[str, Any]
ErrorShape = Callable[[IbidError], Json]

SEE_DOCS = "See /docs for this route's fields."

_log = logging.getLogger(__name__)


class WrongMethod(InvalidInput):
    reason, http_status = "WRONG_METHOD", 405


def error_body(error: IbidError) -> Json:
    return {"error": {"reason": error.reason, "message": str(error)}}


def error_response(error: IbidError, shape: ErrorShape = error_body) -> Response:
    response = JSONResponse(shape(error), error.http_status)
    if error.retry_after or error.http_status == 429:
        response.headers["Retry-After"] = str(max(1, math.ceil(error.retry_after)))
    if isinstance(error, Unauthenticated):
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def reportable(failure: Exception) -> IbidError:
    if isinstance(failure, BadSetting):
        return Unavailable(str(failure))  # the operator's mistake, not the client's
    if isinstance(failure, IbidError):
        return failure
    _log.error("An HTTP request failed", exc_info=failure)
    return IbidError(
        f"The gateway met an unexpected {type(failure).__name__}.",
        "The server's log has the details.",
    )
