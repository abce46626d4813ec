"""What operators can see of runs."""

from collections import Counter

from opentelemetry import metrics

from ibid.v1.report_pb2 import Claim
from ibid.v1.run_pb2 import Run

_SECONDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300, 600)

_meter = metrics.get_meter("ibid")
_queue = _meter.create_gauge("ibid.queue.depth", "{run}", "Runs that wait for a worker.")
_accepted = _meter.create_counter("ibid.runs.accepted", "{run}", "Runs, by whether cached.")
_ended = _meter.create_counter("ibid.runs.ended", "{run}", "Runs not from the cache, by state.")
_verdicts = _meter.create_counter("ibid.verdicts", "{sentence}", "Sentences, by verdict.")
_stages = _meter.create_histogram(
    "ibid.stage.duration", "s", "Time in a stage.", explicit_bucket_boundaries_advisory=_SECONDS
)


def note_queue(depth: int) -> None:
    _queue.set(depth)


def note_accepted(run: Run) -> None:
    _accepted.add(1, {"ibid.cached": run.cached})


def note_ended(run: Run) -> None:
    _ended.add(1, {"ibid.state": Run.State.Name(run.state)})
    receipt = run.report.receipt
    for stage in receipt.stages:
        _stages.record(stage.usage.seconds, {"ibid.stage": stage.name})
    tally = Counter(claim.verdict for claim in (*run.report.claims, *receipt.rejected))
    for verdict, sentences in tally.items():
        _verdicts.add(sentences, {"ibid.verdict": Claim.Verdict.Name(verdict)})
