"""What a real OTLP receiver gets from a run that crosses two processes."""

import asyncio
import json
import signal
import subprocess
import sys
from collections import defaultdict

import grpc
import pytest
from aiohttp import web
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2 as metrics
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2_grpc as metrics_grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as traces_grpc

from ibid.services import SERVICES
from tests.e2e.cluster import running_cluster
from tests.stack import OWNER_KEY, environment, free_port
from tests.testbed import PROVIDER_KEY, running_testbed


class Inbox(list):
    def __init__(self, reply):
        self._reply = reply

    async def Export(self, request, context):
        self.append(request)
        return self._reply


@pytest.fixture(scope="module")
async def received(tmp_path_factory):
    spans = Inbox(traces.ExportTraceServiceResponse())
    figures = Inbox(metrics.ExportMetricsServiceResponse())
    receiver = grpc.aio.server()
    traces_grpc.add_TraceServiceServicer_to_server(spans, receiver)
    metrics_grpc.add_MetricsServiceServicer_to_server(figures, receiver)
    otlp = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{receiver.add_insecure_port('127.0.0.1:0')}",
        "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc",
    }
    await receiver.start()
    front = ["gateway", "orchestrator"]
    groups = [front, [name for name in SERVICES if name not in front]]
    async with (
        running_testbed() as bed,
        running_cluster(
            tmp_path_factory.mktemp("traced"), groups, **bed.one_model() | otlp
        ) as ibid,
    ):
        await bed.control(rules=[{"fault": "status", "status": 503, "first": 1}])
        log = [event async for event in ibid.follow(await ibid.submit(words=500))]
        await ibid.doors[0].get("/v1/runs/missing")
        for replica in ibid.replicas:
            assert await replica.stop(signal.SIGTERM) == 0
    await receiver.stop(None)
    return log[-1][2], spans, figures


def spans_in(exports):
    batches = (batch for export in exports for batch in export.resource_spans)
    return [span for batch in batches for scope in batch.scope_spans for span in scope.spans]


def test_one_trace_leads_from_the_request_to_every_provider_attempt(received):
    run, exports, _ = received
    spans = {span.span_id: span for span in spans_in(exports)}
    attempts = [span for span in spans.values() if span.name == "chat sim"]
    assert len(attempts) == len(run["report"]["receipt"]["attempts"])
    assert sum(span.status.code == span.status.STATUS_CODE_ERROR for span in attempts) == 1
    for span in attempts:
        path = [span.name]
        while span.parent_span_id:
            span = spans[span.parent_span_id]
            path.append(span.name)
        assert (path[1], path[-1]) == ("ibid.v1.ModelGatewayService/Generate", "POST /v1/runs")
    trace = {span.name for span in spans.values() if span.trace_id == attempts[0].trace_id}
    assert {"ibid.v1.RetrievalService/Gather", "ibid.v1.FactCheckService/CheckSentences"} <= trace


def test_an_error_is_an_event_of_its_span(received):
    events = [event for span in spans_in(received[1]) for event in span.events]
    assert "NOT_FOUND" in [event.attributes[0].value.string_value for event in events]


def test_no_text_and_no_key_is_exported(received):
    sent = b"".join(export.SerializeToString() for inbox in received[1:] for export in inbox)
    for private in ("Veldra", "veldra", "Orlen", OWNER_KEY, PROVIDER_KEY):
        assert private.encode() not in sent


def test_the_metrics_agree_with_the_receipt(received):
    run, _, exports = received
    totals = defaultdict(int)
    batches = (batch for export in exports for batch in export.resource_metrics)
    for metric in (m for batch in batches for scope in batch.scope_metrics for m in scope.metrics):
        counted = sum(point.as_int for point in metric.sum.data_points)
        totals[metric.name] = max(totals[metric.name], counted)
    usage, report = run["usage"], run["report"]
    assert totals["ibid.model.attempts"] == usage["model_calls"]
    assert totals["ibid.model.tokens"] == usage["prompt_tokens"] + usage["completion_tokens"]
    assert totals["ibid.verdicts"] == len(report["claims"] + report["receipt"].get("rejected", []))
    assert totals["ibid.runs.accepted"] == totals["ibid.runs.ended"] == 1
    assert {"ibid.queue.depth", "ibid.stage.duration", "ibid.model.cost"} <= totals.keys()


FAILING = """
import logging, sentry_sdk
from opentelemetry import trace
from ibid.settings import load_settings
from ibid.telemetry import start_telemetry

start_telemetry(load_settings(), "ibid")
with trace.get_tracer("test").start_as_current_span("failing"):
    try:
        question = "PRIVATE".lower()
        1 / 0
    except ZeroDivisionError:
        logging.getLogger("ibid").exception("It failed")
sentry_sdk.flush()
"""


async def test_a_logged_error_has_its_trace_id_and_reaches_sentry_without_variables(tmp_path):
    posted, port = {}, free_port()

    async def take(request):
        posted[request.path] = await request.read()
        return web.Response()

    runner = web.ServerRunner(web.Server(take))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    variables = environment(
        tmp_path,
        IBID_LOG_FORMAT="json",
        SENTRY_DSN=f"http://key@127.0.0.1:{port}/1",
        OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=f"http://127.0.0.1:{port}/v1/traces",
    )
    command = [sys.executable, "-c", FAILING]
    done = await asyncio.to_thread(subprocess.run, command, env=variables, capture_output=True)
    await runner.cleanup()
    (span,) = spans_in([traces.ExportTraceServiceRequest.FromString(posted["/v1/traces"])])
    assert json.loads(done.stderr)["trace_id"] == span.trace_id.hex()
    assert b"ZeroDivisionError" in posted["/api/1/envelope/"]
    assert b"private" not in posted["/api/1/envelope/"]
