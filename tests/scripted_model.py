"""A provider that says what a test tells it to, for behaviour that the testbed's cannot show."""

import json
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer


class ScriptedModel:
    def __init__(self):
        self.prompts = []
        self.script = None  # from a prompt to text, or to anything that JSON can hold

    async def answer(self, request):
        messages = (await request.json())["messages"]
        self.prompts.append(prompt := "\n".join(message["content"] for message in messages))
        said = self.script(prompt)
        delta = {"content": said if isinstance(said, str) else json.dumps(said)}
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}
        body = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
        return web.Response(text=body, content_type="text/event-stream")


@asynccontextmanager
async def scripted_model():
    model, app = ScriptedModel(), web.Application()
    app.router.add_post("/v1/chat/completions", model.answer)
    async with TestServer(app) as server:
        model.variables = {
            "OPENAI_API_KEY": "key-for-a-scripted-model",
            "OPENAI_BASE_URL": str(server.make_url("/v1")),
            "IBID_MODEL": "openai/scripted",
        }
        yield model
