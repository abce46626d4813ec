"""Limits, retention and secrets, each on an installation that is set up for it."""

import logging

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tests.gateway.http.door import client, finished, log_of, new_user, post, serving, stalled
from tests.research import eventually
from tests.scripted_model import scripted_model
from tests.stack import OWNER_KEY
from tests.testbed import PROVIDER_KEY, TOPIC

ASKED = {"question": TOPIC, "depth": "quick", "no_cache": True}


async def test_a_full_queue_and_a_busy_address_are_told_when_to_come_back(bed, tmp_path):
    limits = {"IBID_QUEUE_LIMIT": "1", "IBID_REQUESTS_PER_ADDRESS": "1"}
    await stalled(bed)
    async with serving(tmp_path, **bed.one_model(), **limits) as owner:
        (_, first_key), (_, second_key) = await new_user(owner), await new_user(owner)
        async with (
            client(owner.base_url, first_key) as first,
            client(owner.base_url, second_key) as neighbour,
        ):
            run = await post(first, "/v1/runs", ASKED)
            queued = await owner.post("/v1/runs", json=ASKED)
            await post(first, f"/v1/runs/{run['id']}/cancel")
            crowded = await neighbour.post("/v1/runs", json=ASKED)
    for refusal, cause in ((queued, "queue is full"), (crowded, "this address")):
        assert (refusal.status_code, cause in refusal.text) == (429, True)
        assert 0 < int(refusal.headers["retry-after"]) <= 60


async def test_a_run_is_erased_when_its_retention_is_up(bed, tmp_path):
    async with serving(tmp_path, **bed.one_model(), IBID_RETENTION_DAYS="0.000001") as owner:
        run = await post(owner, "/v1/runs", {"question": "Hello!"})

        async def erased():
            return (await owner.get(f"/v1/runs/{run['id']}")).status_code == 404

        assert await eventually(erased)


async def test_no_key_reaches_a_log_a_trace_an_event_or_a_reply(bed, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    spans = InMemorySpanExporter()
    if not isinstance(trace.get_tracer_provider(), TracerProvider):
        trace.set_tracer_provider(TracerProvider())
    trace.get_tracer_provider().add_span_processor(SimpleSpanProcessor(spans))
    echo = {"fault": "status", "status": 401, "message": f"Incorrect API key: {PROVIDER_KEY}"}
    await bed.control(rules=[echo])
    async with serving(tmp_path, **bed.one_model()) as owner:
        _, key = await new_user(owner)
        async with client(owner.base_url, key) as user:
            log = await log_of(user, (await post(user, "/v1/runs", ASKED))["id"])
            overview = (await user.get("/v1/overview")).raise_for_status().text
    spans.shutdown()
    traced = "".join(span.to_json() for span in spans.get_finished_spans())
    for told in (str(log), overview, traced, caplog.text):
        assert "the key was refused" in told
        assert not any(secret in told for secret in (PROVIDER_KEY, OWNER_KEY, key))


async def test_a_model_that_writes_no_citation_marks_still_yields_a_cited_report(tmp_path):
    text = "The Marlow bridge opened in 1932. It carries eight lanes of traffic across the sound."
    async with scripted_model() as model, serving(tmp_path, **model.variables) as owner:
        model.script = lambda _: "The Marlow bridge was opened in 1932."
        files = (await post(owner, "/v1/workspaces", {"attachments": True}))["id"]
        await post(owner, f"/v1/workspaces/{files}/documents", files={"files": ("a.txt", text)})
        asked = {"question": "When did the Marlow bridge open?", "attachments": files}
        run = await post(owner, "/v1/runs", ASKED | asked | {"no_web": True})
        (claim,) = (await finished(owner, run["id"]))["report"]["claims"]
    assert (claim["text"], claim["verdict"]) == (model.script(""), "SUPPORTED")
    assert "opened in 1932" in claim["citations"][0]["quote"]
