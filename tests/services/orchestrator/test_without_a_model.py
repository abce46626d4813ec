import base64
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from ibid.errors import NoModel, UnreadableFile
from ibid.v1.report_pb2 import Claim
from ibid.v1.run_pb2 import Run
from ibid_services.orchestrator.webhooks import signature
from tests.research import eventually

SECRET = "whsec_" + base64.b64encode(b"0123456789abcdef01234567").decode()
NOTES = """# Kiln log

The east kiln was relined in May. It now reaches 1,280 degrees in nine hours.

Glaze tests began in June. The celadon glaze crazed on eleven of forty bowls.
"""


@pytest.fixture(scope="module")
def variables():
    """No provider, and a search engine that is not there."""
    return {"IBID_FETCH_ALLOW": "127.0.0.1"}


async def test_a_digest_answers_first_repeats_nothing_and_says_what_it_is(ibid):
    files = await ibid.upload({"kiln.md": NOTES})

    run = await ibid.research("How many bowls crazed?", no_web=True, attachments=files)

    texts = [claim.text for claim in run.report.claims]
    assert run.state == Run.COMPLETE and "digest" in run.report.notices[0]
    assert texts[0] == "The celadon glaze crazed on eleven of forty bowls."
    assert len(texts) == len(set(texts))
    assert {claim.verdict for claim in run.report.claims} == {Claim.SUPPORTED}


async def test_a_search_that_failed_is_not_reported_as_no_results(ibid):
    run = await ibid.research()

    assert (run.state, run.error.reason) == (Run.FAILED, "SEARCH_FAILED")
    assert "SEARXNG_URL" in run.error.message


async def test_files_make_up_for_a_failed_search_but_the_report_is_partial(ibid):
    files = await ibid.upload({"kiln.md": NOTES, "empty.txt": ""})

    run = await ibid.research("How many bowls crazed?", attachments=files)

    assert run.state == Run.PARTIAL
    assert any("failed" in gap for gap in run.report.gaps)
    assert any(gap.startswith("empty.txt") for gap in run.report.gaps)


async def test_nothing_to_answer_from_is_an_error(ibid):
    with pytest.raises(NoModel, match="Attach a file"):
        await ibid.submit(no_web=True)
    with pytest.raises(UnreadableFile, match=r"empty\.txt"):
        await ibid.submit(no_web=True, attachments=await ibid.upload({"empty.txt": ""}))


def test_a_signature_matches_the_specifications_recipe():
    signed = signature(SECRET, "msg_1", 1700000000, b'{"ok":true}')

    assert signed == "v1,WWz+qzurJw4Jlh2TbCyIIF/cATfSfWU8sPfXivmMfuE="


async def test_a_webhook_is_signed_and_tried_again_under_the_same_id(ibid):
    received = []

    async def receive(request):
        received.append((request.headers, await request.read()))
        return web.Response(status=500 if len(received) == 1 else 204)

    async def twice():
        return len(received) == 2

    app = web.Application()
    app.router.add_post("/hook", receive)
    async with TestServer(app) as server:
        webhook = {"url": str(server.make_url("/hook")), "secret": SECRET}
        run = await ibid.research("Hello!", depth=Run.AUTO, webhook=webhook)
        await eventually(twice)

    (first, _), (headers, body) = received
    message_id, sent_at = headers["webhook-id"], int(headers["webhook-timestamp"])
    assert first["webhook-id"] == message_id
    assert headers["webhook-signature"] == signature(SECRET, message_id, sent_at, body)
    assert json.loads(body)["data"] == {"id": run.id, "state": "COMPLETE", "label": ""}


async def test_a_digest_quotes_a_tables_row_whole(ibid):
    table = """| Buoy | Meaning | Action |
| --- | --- | --- |
| red | The channel ends here. It is silted beyond. | keep left |
| green | Deep water. | keep right |
"""
    files = await ibid.upload({"buoys.md": table})
    asked = {"depth": Run.AUTO, "no_web": True, "attachments": files}
    run = await ibid.research("What does a red buoy mean?", **asked)
    assert run.depth == Run.QUICK
    assert run.report.claims[0].text == (
        "Buoy: red; Meaning: The channel ends here. It is silted beyond.; Action: keep left"
    )
