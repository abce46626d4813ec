"""A small web on loopback, with a SearXNG that returns what the test tells it to."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from html import escape

from aiohttp import web

from tests.stack import free_port


@dataclass
class Visit:
    path: str
    query: dict
    headers: dict
    json: object


@dataclass
class Web:
    port: int
    visits: list = field(default_factory=list)
    routes: dict = field(default_factory=dict)

    def url(self, path="", host="127.0.0.1"):
        return f"http://{host}:{self.port}{path}"

    def serve(self, path, *, wait=None, **reply):
        """Takes the arguments of a response, or `json`. With `wait`, answers once that is set."""

        async def handler(request):
            if wait:
                await wait.wait()
            if "json" in reply:
                rest = {name: value for name, value in reply.items() if name != "json"}
                return web.json_response(reply["json"], **rest)
            return web.Response(**reply)

        self.routes[path] = handler
        return self.url(path)

    def publish(self, path, title, *paragraphs, head="", wait=None):
        return self.serve(
            path, text=page(title, *paragraphs, head=head), content_type="text/html", wait=wait
        )

    def redirect(self, path, to):
        return self.serve(path, status=302, headers={"Location": to})

    def finds(self, *urls):
        self.serve("/searxng/search", json={"results": [{"url": url} for url in urls]})

    def asked(self, path):
        return [visit for visit in self.visits if visit.path == path]

    async def handle(self, request):
        body = await request.json() if request.can_read_body else None
        self.visits.append(Visit(request.path, dict(request.query), dict(request.headers), body))
        if request.path not in self.routes:
            raise web.HTTPNotFound
        return await self.routes[request.path](request)


def page(title, *paragraphs, head=""):
    body = "".join(p if p.startswith("<") else f"<p>{escape(p)}</p>" for p in paragraphs)
    return (
        f"<!DOCTYPE html><html><head><title>{escape(title)}</title>{head}</head><body>"
        f'<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav><article>{body}</article>'
        "<footer>All rights reserved.</footer></body></html>"
    )


@asynccontextmanager
async def running_web():
    site = Web(free_port())
    runner = web.ServerRunner(web.Server(site.handle), shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", site.port).start()
    try:
        yield site
    finally:
        await asyncio.shield(runner.cleanup())
