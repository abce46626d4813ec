"""Logs and traces, set up once for a process."""

import json
import logging
import os
from datetime import UTC, datetime

from opentelemetry import trace

from ibid.settings import Settings


def start_telemetry(settings: Settings, service_name: str) -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
    handler.setFormatter(_JsonFormatter() if settings.log_format == "json" else plain)
    # Other libraries stay at WARNING: below it they log addresses, which can hold keys.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("ibid", "ibid_services", "ibid_gateway"):
        logging.getLogger(package).setLevel(settings.log_level.upper())
    if _otlp("ENDPOINT"):
        _export_traces(service_name)


def _otlp(name: str) -> str | None:
    variables = (f"OTEL_EXPORTER_OTLP_TRACES_{name}", f"OTEL_EXPORTER_OTLP_{name}")
    return next(filter(None, map(os.environ.get, variables)), None)


def _export_traces(service_name: str) -> None:
    from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc
    from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    exporter = (over_grpc if _otlp("PROTOCOL") == "grpc" else over_http).OTLPSpanExporter()
    name = os.environ.get("OTEL_SERVICE_NAME", service_name)
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(exporter))
    trace.set_tracer_provider(provider)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
        }
        if (span := trace.get_current_span().get_span_context()).is_valid:
            line |= {"trace_id": f"{span.trace_id:032x}", "span_id": f"{span.span_id:016x}"}
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, ensure_ascii=False)
