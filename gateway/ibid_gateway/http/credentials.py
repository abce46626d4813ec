"""Finding a request's credential: a bearer key, or the cookie of a browser's session.

The proof against cross-site request forgery is a custom header. A form cannot send one, and a
script on another site needs a CORS permission for cookies, which is never given.
"""

from starlette.requests import Request
from starlette.responses import Response

from ibid.errors import Forbidden, Unauthenticated
from ibid.v1.accounts_pb2 import Session

COOKIE = "ibid_session"
CSRF_HEADER = "X-Ibid-CSRF"


def credential_of(request: Request) -> str:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and key.strip():
        return key.strip()
    if not (token := request.cookies.get(_cookie_name(request))):
        raise Unauthenticated(
            "No credential was sent.", "Sign in, or send `Authorization: Bearer KEY`."
        )
    if request.method not in ("GET", "HEAD") and not is_from_our_page(request):
        raise Forbidden(
            "A session cookie alone cannot change anything.", f"Also send `{CSRF_HEADER}: 1`."
        )
    return token


def is_from_our_page(request: Request) -> bool:
    return CSRF_HEADER in request.headers


def set_cookie(request: Request, response: Response, session: Session) -> None:
    """An empty session clears the cookie."""
    response.set_cookie(
        _cookie_name(request),
        session.token,
        max_age=session.expires_at.seconds - session.created.seconds,
        secure=_is_secure(request),
        httponly=True,
        samesite="strict",
    )


def _cookie_name(request: Request) -> str:
    # The prefix keeps a neighbouring subdomain from planting a session of its own.
    return f"__Host-{COOKIE}" if _is_secure(request) else COOKIE


def _is_secure(request: Request) -> bool:
    return bool(request.scope["scheme"] == "https")
