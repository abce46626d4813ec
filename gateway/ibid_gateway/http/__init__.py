"""The HTTP door: the protos' routes, the one-call API, OpenAI's protocol and the browser app."""

from ibid_gateway.http.server import serve_http

__all__ = ["serve_http"]
