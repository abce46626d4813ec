"""`/openapi.json`, and `/docs`: a page made from it that has no script and loads nothing."""

import json
import shlex
from collections import defaultdict
from functools import cache
from importlib.resources import files

from starlette.responses import HTMLResponse, JSONResponse, Response

from ibid.cpu import compute
from ibid_gateway.http.exchange import Endpoint, Exchange
from ibid_gateway.http.failures import Json
from ibid_gateway.http.reference.openapi import description

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


async def _description(request: Exchange) -> Response:
    return JSONResponse(description())


async def _docs(request: Exchange) -> Response:
    return HTMLResponse(await compute(_page), headers={"Content-Security-Policy": _POLICY})


@cache
def _page() -> str:
    from jinja2 import Environment
    from markdown_it import MarkdownIt

    groups = defaultdict(list)
    for path, verbs in description()["paths"].items():
        for verb, operation in verbs.items():
            shown = {"verb": verb.upper(), "path": path, "curl": _curl(verb, path, operation)}
            groups[operation["tags"][0]].append(operation | shown)
    pages = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    pages.filters["markdown"] = MarkdownIt("js-default").render
    template = (files(__package__) / "page.html.j2").read_text("utf-8")
    return pages.from_string(template).render(api=description(), groups=groups)


def _curl(verb: str, path: str, operation: Json) -> str:
    lines = [f'curl{"" if verb == "get" else f" -X {verb.upper()}"} "$IBID{path}"']
    if operation.get("security") != []:
        lines.append('-H "Authorization: Bearer $KEY"')
    for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
        if media_type == "application/json":
            lines.append(f"--json {shlex.quote(json.dumps(body.get('example', {})))}")
        else:
            lines += [f"-F {name}=@report.pdf" for name in body["schema"]["properties"]]
    return " \\\n  ".join(lines)


ENDPOINTS = [
    Endpoint("GET", "/openapi.json", _description, public=True),
    Endpoint("GET", "/docs", _docs, public=True),
]
