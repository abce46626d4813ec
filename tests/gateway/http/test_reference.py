"""The OpenAPI description, against the product that it describes."""

import asyncio
import re
import sys
from pathlib import Path

from ibid_gateway.http.operations import operations
from ibid_gateway.http.reference.examples import EXAMPLES
from tests.gateway.http.door import client, get
from tests.stack import OWNER_KEY


async def described(owner):
    paths = (await get(owner, "/openapi.json"))["paths"]
    return [(verb, path, each) for path in paths for verb, each in paths[path].items()]


async def test_every_route_and_field_has_the_words_of_its_proto(owner):
    found = {each["operationId"]: each for _, _, each in await described(owner)}
    assert all(found[rpc.method.name]["description"] for rpc in operations())
    body = found["CreateRun"]["requestBody"]["content"]["application/json"]["schema"]
    assert body["required"] == ["question"]
    assert all(field["description"] for field in body["properties"].values())


async def test_every_body_has_an_example_that_the_product_understands(owner):
    sent = set()
    for verb, path, each in await described(owner):
        if body := each.get("requestBody", {}).get("content", {}).get("application/json"):
            reply = await owner.request(verb, re.sub("{.*?}", "0", path), json=body["example"])
            assert reply.status_code not in (400, 500), (path, reply.text)
            sent.add(each["operationId"])
    assert sent == EXAMPLES.keys()


async def test_every_route_needs_a_credential_but_those_for_signing_in_and_probing(owner):
    for key in (None, "wrong"):
        async with client(owner.base_url, key) as stranger:
            let_in = {
                path
                for verb, path, _ in await described(owner)
                if (await stranger.request(verb, re.sub("{.*?}", "0", path))).status_code != 401
            }
        signing_in = {"/v1/sign-in-options", "/v1/sessions", "/v1/registrations"}
        assert let_in == signing_in | {"/healthz", "/readyz"}


async def test_the_page_shows_every_route_and_loads_nothing(owner):
    page = (await owner.get("/docs")).text
    for verb, path, _ in await described(owner):
        assert f"<h3>{verb.upper()} {path}</h3>" in page
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r'id="(.*?)"', page))
    assert not re.search(r"<script|src=|href=\"(https?:)?//", page)


async def test_generated_requests_meet_no_server_error_and_get_the_replies_described(
    owner, tmp_path
):
    checks = "not_a_server_error,content_type_conformance,response_schema_conformance"
    process = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{owner.base_url}/openapi.json", f"--header=Authorization: Bearer {OWNER_KEY}"),
        *(f"--checks={checks}", "--phases=fuzzing", "--max-examples=2", "--seed=1", "--no-shrink"),
        cwd=tmp_path,
        env={
            "NO_PROXY": "*",
            "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("fuzzing_hooks.py")),
        },
        stdout=asyncio.subprocess.PIPE,
    )
    output, _ = await process.communicate()
    assert process.returncode == 0, output.decode()
