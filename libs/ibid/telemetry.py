"""Logs, traces, metrics and error reports, set up once for a process."""

import json
import logging
import os
import socket
from datetime import UTC, datetime
from importlib import import_module
from typing import TYPE_CHECKING

from opentelemetry import metrics, trace

from ibid.errors import BadSetting
from ibid.settings import Settings

if TYPE_CHECKING:  # the SDK is slow to import, and is imported only to export
    from opentelemetry.sdk.resources import Resource

_EXPORTERS = "opentelemetry.exporter.otlp.proto"


def start_telemetry(settings: Settings, service_name: str) -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
    handler.setFormatter(_JsonFormatter() if settings.log_format == "json" else plain)
    # Other libraries stay at WARNING: below it they log addresses, which can hold keys.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("ibid", "ibid_services", "ibid_gateway"):
        logging.getLogger(package).setLevel(settings.log_level.upper())
    name = os.environ.get("OTEL_SERVICE_NAME", service_name)
    if protocol := _protocol("TRACES"):
        _export_traces(name, protocol)
    if protocol := _protocol("METRICS"):
        _export_metrics(name, protocol)
    if settings.sentry_dsn:
        _report_errors(name, settings.sentry_dsn.get_secret_value())


def note_failure(span: trace.Span, reason: str) -> None:
    """The reason alone: a message may quote the user's text."""
    span.add_event("exception", {"exception.type": reason})
    span.set_status(trace.StatusCode.ERROR, reason)


def _protocol(signal: str) -> str | None:
    """How a signal is exported, if it is. A variable for one signal beats the general one."""

    def setting(name: str) -> str | None:
        variables = (f"OTEL_EXPORTER_OTLP_{signal}_{name}", f"OTEL_EXPORTER_OTLP_{name}")
        return next(filter(None, map(os.environ.get, variables)), None)

    if not setting("ENDPOINT") or os.environ.get(f"OTEL_{signal}_EXPORTER") == "none":
        return None
    return "grpc" if setting("PROTOCOL") == "grpc" else "http"


def _export_traces(name: str, protocol: str) -> None:
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    exporter = import_module(f"{_EXPORTERS}.{protocol}.trace_exporter").OTLPSpanExporter()
    provider = TracerProvider(resource=_resource(name))
    provider.add_span_processor(BatchSpanProcessor(exporter))
    trace.set_tracer_provider(provider)


def _export_metrics(name: str, protocol: str) -> None:
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

    exporter = import_module(f"{_EXPORTERS}.{protocol}.metric_exporter").OTLPMetricExporter()
    reader = PeriodicExportingMetricReader(exporter)
    metrics.set_meter_provider(MeterProvider([reader], _resource(name)))


def _resource(name: str) -> "Resource":
    from opentelemetry.sdk.resources import Resource

    instance = f"{socket.gethostname()}-{os.getpid()}"  # or replicas' counters would collide
    return Resource.create({"service.name": name, "service.instance.id": instance})


def _report_errors(name: str, dsn: str) -> None:
    """Sentry gets what is logged as an error, with no variables, requests or earlier messages."""
    try:
        import sentry_sdk
        from sentry_sdk.integrations.logging import LoggingIntegration
    except ImportError:
        raise BadSetting(
            "SENTRY_DSN is set, but Sentry's library is not installed.",
            "Install ibid-research[sentry], or unset it.",
        ) from None
    try:
        sentry_sdk.init(
            dsn,
            server_name=name,
            default_integrations=False,
            integrations=[LoggingIntegration(None, logging.ERROR, breadcrumb_level=None)],
            data_collection={"stack_frame_variables": False},
        )
    except ValueError:
        raise BadSetting("SENTRY_DSN is not a DSN.", "Copy it from Sentry again.") from None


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
