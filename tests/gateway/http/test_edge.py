"""What the door does before any run: credentials, JSON, uploads, limits and files."""

import json

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.responses import JSONResponse

from ibid.errors import BadSetting, InvalidInput
from ibid.v1.research_pb2 import CreateRunRequest
from ibid_gateway.http.browser_app import BrowserApp
from ibid_gateway.http.failures import error_body
from ibid_gateway.http.proto_json import from_json, to_json
from tests.gateway.http.door import client, get, post, serving
from tests.stack import settings_for

PARTNER = "https://partner.example"
CSRF = {"X-Ibid-CSRF": "1"}
PAGE = {"Accept": "text/html"}


@pytest.fixture(scope="module")
async def owner(tmp_path_factory):
    variables = {"IBID_CORS_ORIGINS": "https://Partner.example:443/", "IBID_REQUEST_MEGABYTES": "4"}
    services = ["accounts", "file_parse", "library"]
    async with serving(tmp_path_factory.mktemp("edge"), services, **variables) as owner:
        yield owner


@pytest.fixture
async def stranger(owner):
    async with client(owner.base_url) as stranger:
        yield stranger


@pytest.fixture
async def documents(owner, request):
    workspace = await post(owner, "/v1/workspaces", {"name": request.node.name})
    return f"/v1/workspaces/{workspace['id']}/documents"


async def sign_in(owner, browser, headers=CSRF):
    link = await post(owner, "/v1/sign-in-links")
    return await browser.post("/v1/sessions", json={"link_token": link["token"]}, headers=headers)


async def test_readiness_names_the_services_that_are_down(stranger):
    assert (await stranger.get("/healthz")).status_code == 200
    reply = await stranger.get("/readyz")
    assert reply.status_code == 503
    assert "orchestrator" in reply.text
    assert "library" not in reply.text


async def test_a_browser_holds_its_session_where_scripts_cannot_read_it(owner, stranger):
    reply = await sign_in(owner, stranger)
    assert reply.json()["token"] == ""
    assert {"HttpOnly", "SameSite=strict"} <= set(reply.headers["set-cookie"].split("; "))
    assert (await get(stranger, "/v1/me"))["id"] == "owner"


async def test_a_cookie_changes_nothing_without_the_csrf_header(owner, stranger):
    await sign_in(owner, stranger)
    assert (await stranger.post("/v1/keys", json={"name": "x"})).status_code == 403
    assert (await stranger.post("/v1/keys", json={"name": "x"}, headers=CSRF)).status_code == 200


async def test_a_form_cannot_sign_a_browser_in(owner, stranger):
    reply = await sign_in(owner, stranger, headers={})
    assert reply.json()["token"]
    assert "set-cookie" not in reply.headers


async def test_signing_out_clears_the_cookie_and_ends_the_session(owner, stranger):
    token = (await sign_in(owner, stranger)).cookies["ibid_session"]
    await stranger.delete("/v1/sessions/current", headers=CSRF)
    assert not stranger.cookies
    kept = {"Authorization": f"Bearer {token}"}
    assert (await stranger.get("/v1/me", headers=kept)).status_code == 401


async def test_only_listed_sites_may_call_and_never_with_the_cookie(stranger):
    async def preflight(origin):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return (await stranger.options("/v1/runs", headers=asking)).headers

    assert (await preflight(PARTNER))["access-control-allow-origin"] == PARTNER
    assert "access-control-allow-credentials" not in await preflight(PARTNER)
    assert "access-control-allow-origin" not in await preflight("https://other.example")


@pytest.mark.parametrize(
    "wrong", [{"IBID_CORS_ORIGINS": "*"}, {"IBID_TRUSTED_PROXIES": "proxy.example"}]
)
def test_a_setting_that_would_not_work_is_refused_by_name(tmp_path, wrong):
    with pytest.raises(BadSetting, match=min(wrong)):
        settings_for(tmp_path, **wrong)


@pytest.mark.parametrize(("proxies", "second"), [("", 429), ("127.0.0.0/8", 401)])
async def test_a_forwarded_address_counts_only_from_a_trusted_proxy(tmp_path, proxies, second):
    variables = {"IBID_TRUSTED_PROXIES": proxies, "IBID_REQUESTS_PER_ADDRESS": "1"}
    async with serving(tmp_path, ["accounts"], **variables) as http:
        replies = [
            await http.post(
                "/v1/sessions", json={"link_token": "x"}, headers={"X-Forwarded-For": by}
            )
            for by in ("192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1")
        ]
    assert [reply.status_code for reply in replies] == [401, second, 429]
    assert 1 <= int(replies[-1].headers["retry-after"]) <= 60


async def test_behind_tls_the_cookie_is_secure(tmp_path):
    async with serving(tmp_path, ["accounts"], IBID_TRUSTED_PROXIES="127.0.0.1") as http:
        reply = await sign_in(http, http, CSRF | {"X-Forwarded-Proto": "https"})
    assert reply.headers["set-cookie"].startswith("__Host-ibid_session=")
    assert "; Secure" in reply.headers["set-cookie"]


@pytest.mark.parametrize(
    ("body", "told"),
    [
        (b"{", "not JSON"),
        (b"\xff", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "not an object"),
        (b'{"nmae": "x"}', "name, attachments"),
        (b'{"name": 5}', "name"),
        (rb'{"name": "\ud800"}', "name"),
    ],
    ids=range(7),
)
async def test_a_bad_body_is_refused_with_its_cause(owner, body, told):
    reply = await owner.post("/v1/workspaces", content=body)
    assert (reply.status_code, reply.json()["error"]["reason"]) == (400, "INVALID_INPUT")
    assert told in reply.json()["error"]["message"]


def test_enums_are_taken_in_any_case_and_defaults_are_printed():
    printed = to_json(from_json(CreateRunRequest.DESCRIPTOR, {"depth": "Deep"}))
    assert (printed["depth"], printed["no_web"], printed["history"]) == ("DEEP", False, [])
    with pytest.raises(InvalidInput, match="AUTO, QUICK, DEEP, PRO"):
        from_json(CreateRunRequest.DESCRIPTOR, {"depth": 9})


FIELDS = st.sampled_from([*CreateRunRequest.DESCRIPTOR.fields_by_name, "max_cost_usd", "urls"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.dictionaries(FIELDS, VALUES, max_size=2))
def test_any_json_becomes_a_message_or_an_error_that_can_be_sent(fields):
    try:
        message = from_json(CreateRunRequest.DESCRIPTOR, fields)
    except InvalidInput as error:
        assert json.loads(JSONResponse(error_body(error)).body)["error"]["message"]
    else:
        assert from_json(CreateRunRequest.DESCRIPTOR, to_json(message)) == message


async def test_unknown_paths_and_methods_get_the_usual_error(owner):
    missing, wrong = await owner.get("/v1/nothing", headers=PAGE), await owner.put("/v1/keys")
    assert (missing.status_code, missing.json()["error"]["reason"]) == (404, "NOT_FOUND")
    assert (wrong.status_code, wrong.headers["allow"]) == (405, "POST, GET")


async def test_a_file_of_several_chunks_arrives_whole(owner):
    paragraphs = [f"Paragraph {n}. {'Words and more words. ' * 40}".strip() for n in range(2600)]
    parsed = await post(owner, "/v1/parse", files={"file": ("a.txt", "\n\n".join(paragraphs))})
    assert [block["text"] for block in parsed["blocks"]] == paragraphs


async def test_each_uploaded_file_gets_a_status(owner, documents):
    files = [("files", ("plans/五月.txt", "We move in May.")), ("files", ("empty.txt", ""))]
    added = (await post(owner, documents, files=files))["documents"]
    statuses = {each["file_name"]: each["status"] for each in added}
    assert statuses == {"plans/五月.txt": "READ", "empty.txt": "UNREADABLE"}


async def test_a_bad_upload_adds_nothing(owner, documents):
    good = ("files", ("good.txt", "We move in May."))
    whole = httpx.Request("POST", documents, files=[good, ("files", ("b.txt", "More words. " * 9))])
    cut = {
        "content": whole.read()[:-60],
        "headers": {"Content-Type": whole.headers["content-type"]},
    }
    for status, upload in (
        (400, cut),
        (400, {"files": [good] * 201}),
        (400, {"files": [good], "data": {"files": "a path, sent as text"}}),
        (400, {"json": {"files": []}}),
        (413, {"files": [good, ("files", ("big.txt", b"a" * (4 << 20)))]}),
    ):
        assert (await owner.post(documents, **upload)).status_code == status
    assert (await get(owner, documents))["documents"] == []


async def test_an_upload_that_is_refused_early_keeps_its_reason(owner):
    files = [("files", (f"{n}.txt", "")) for n in range(200)]
    for _ in range(5):
        assert (await owner.post("/v1/workspaces/0/documents", files=files)).status_code == 404


async def test_a_body_of_no_stated_length_meets_the_limit_too(stranger):
    async def endless():
        for _ in range(20):
            yield b" " * 100_000

    assert (await stranger.post("/v1/sessions", content=endless())).status_code == 413


def browser_for(folder):
    app = BrowserApp(settings_for(folder), folder / "static")
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")


async def test_the_app_is_served_for_its_own_routes_and_only_from_its_folder(tmp_path):
    (tmp_path / "static/assets").mkdir(parents=True)
    for name in ("static/index.html", "static/assets/app-1a2b.js", "private.txt"):
        (tmp_path / name).write_text(name)
    async with browser_for(tmp_path) as browser:
        page = await browser.get("/runs/abc", headers=PAGE)
        script = await browser.get("/assets/app-1a2b.js")
        for missing in ("/assets/gone.js", "/%2e%2e/private.txt", "/%00"):
            assert (await browser.get(missing)).status_code == 404
    assert (page.text, page.headers["cache-control"]) == ("static/index.html", "no-cache")
    assert "script-src 'self';" in page.headers["content-security-policy"]
    assert "immutable" in script.headers["cache-control"]


async def test_an_app_that_is_not_built_says_how_to_build_it(tmp_path):
    async with browser_for(tmp_path) as browser:
        assert "build_web.py" in (await browser.get("/")).text
