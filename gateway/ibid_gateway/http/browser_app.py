"""The browser app's files, for every path that no route has."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from ibid.errors import NotFound
from ibid.settings import Settings
from ibid_gateway.http.failures import error_response

_FOLDER = Path(__file__).parents[1] / "static"
_NOT_THE_APPS = {"v1", "api", "mcp", "docs", "assets"}
_NOT_BUILT = (
    "Ibid is running, but its browser app has not been built.\n"
    "Run `python scripts/build_web.py` in the checkout, and reload. /docs describes the API.\n"
)
_POLICY = {
    "default-src": "'self'",
    "script-src": "'self'",
    "style-src": "'self'",
    "connect-src": "'self'",
    "frame-src": "'self'",
    "img-src": "'self' data: blob: https:",
    "object-src": "'none'",
    "base-uri": "'none'",
    "form-action": "'self'",
    "frame-ancestors": "'none'",
}
_GOOGLE_SIGN_IN = {
    "script-src": "https://accounts.google.com/gsi/client",
    "style-src": "https://accounts.google.com/gsi/style",
    "connect-src": "https://accounts.google.com/gsi/",
    "frame-src": "https://accounts.google.com/gsi/",
}


class BrowserApp:
    def __init__(self, settings: Settings, folder: Path = _FOLDER) -> None:
        self._files = StaticFiles(directory=folder, check_dir=False)
        google = _GOOGLE_SIGN_IN if settings.google_client_id else {}
        rules = [f"{kind} {own} {google.get(kind, '')}".strip() for kind, own in _POLICY.items()]
        self._headers = {"Content-Security-Policy": "; ".join(rules)}
        if google:
            # Google's button checks which site it is on.
            self._headers["Referrer-Policy"] = "strict-origin"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await self._answer(Request(scope)))(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        path = self._files.get_path(request.scope)
        if file := await self._file(path, request):
            return file
        wants_page = path == "." or "text/html" in request.headers.get("accept", "")
        if wants_page and request.method in ("GET", "HEAD") and _top(path) not in _NOT_THE_APPS:
            return await self._file("index.html", request) or PlainTextResponse(_NOT_BUILT, 404)
        return error_response(
            NotFound("There is nothing at this path.", "See /docs for the routes.")
        )

    async def _file(self, path: str, request: Request) -> Response | None:
        try:
            response = await self._files.get_response(path, request.scope)
        except HTTPException:
            return None
        # An asset's name holds a hash of its contents.
        lasting = _top(path) == "assets"
        caching = "public, max-age=31536000, immutable" if lasting else "no-cache"
        response.headers.update({**self._headers, "Cache-Control": caching})
        return response


def _top(path: str) -> str:
    return next(iter(Path(path).parts), "")
