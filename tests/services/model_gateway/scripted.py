"""A provider on loopback that answers each request as a test tells it to, and a gateway on it."""

import asyncio
import json
from collections import defaultdict
from dataclasses import dataclass, field
from uuid import uuid4

from aiohttp import web

from ibid.v1.model_gateway_pb2 import GenerateRequest, GetLedgerRequest
from ibid.v1.spending_pb2 import Attempt
from tests.stack import as_user

KEY = "secret-provider-key-0123456789"
USAGE = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}


def delta(**fields):
    return {"choices": [{"index": 0, "delta": fields}]}


def finish(reason="stop"):
    return {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def streams(*steps):
    """A string is content, a number is a pause, bytes go as they are, and the rest is a chunk."""

    async def reply(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for step in steps:
            if isinstance(step, int | float):
                await asyncio.sleep(step)
            elif isinstance(step, bytes):
                await response.write(step)
            else:
                chunk = delta(content=step) if isinstance(step, str) else step
                await response.write(f"data: {json.dumps(chunk)}\n\n".encode())
        return response

    return reply


def says(*steps, usage=USAGE):
    return streams(*steps, finish(), {"choices": [], "usage": usage}, b"data: [DONE]\n\n")


def answers(status, body="", **headers):
    async def reply(_request):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        if isinstance(body, str):
            return web.Response(status=status, text=body, headers=named)
        return web.json_response(body, status=status, headers=named)

    return reply


STALLS = streams(3600)


class Provider:
    """It plays every provider: the first part of the path says which."""

    def __init__(self):
        self.url = ""
        self.requests = []
        self.headers = []
        self.hung_up = asyncio.Event()
        self._scripts = defaultdict(list)

    def script(self, model, *replies):
        """The replies of `provider/id`, in order. After them, it says "Fine."."""
        self._scripts[model] += replies

    @property
    def called(self):
        return [name for name, _ in self.requests]

    def variables(self, *providers):
        return {
            variable: value
            for name in providers
            for variable, value in (
                (f"{name.upper()}_API_KEY", KEY),
                (f"{name.upper()}_BASE_URL", f"{self.url}/{name}/v1"),
            )
        }

    async def handle(self, request):
        name = request.path.split("/")[1]
        if request.method == "POST":
            body = await request.json()
            name = f"{name}/{body['model']}"
        else:
            name, body = f"{name}/{request.path.rpartition('/')[2]}", None
        self.requests.append((name, body))
        self.headers.append(request.headers)
        reply = self._scripts[name].pop(0) if self._scripts[name] else says("Fine.")
        try:
            return await reply(request)
        except asyncio.CancelledError:
            self.hung_up.set()
            raise


@dataclass
class Client:
    """Calls the gateway for one run."""

    stub: object
    run: str = field(default_factory=lambda: uuid4().hex)
    # What the last call sent.
    pieces: list = field(default_factory=list)

    def request(self, spending=None, **fields):
        fields = {"role": "general", "purpose": "test", "prompt": "Say something."} | fields
        return GenerateRequest(spending={"run_id": self.run, **(spending or {})}, **fields)

    async def generate(self, **fields):
        """The JSON, or the text that stands at the end."""
        self.pieces, text = (pieces := []), ""
        with as_user():
            async for piece in self.stub.Generate(self.request(**fields)):
                pieces.append(piece)
                text = "" if piece.HasField("restart") else text + piece.text
        return json.loads(pieces[-1].json) if pieces[-1].json else text

    async def call(self, method, request):
        with as_user():
            return await getattr(self.stub, method)(request)

    async def ledger(self):
        return (await self.call("GetLedger", GetLedgerRequest(run_id=self.run))).attempts

    async def outcomes(self):
        return [a.failure or Attempt.Outcome.Name(a.outcome) for a in await self.ledger()]
