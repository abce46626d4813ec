"""Ending a run, whatever its state, with an account of what it spent."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from ibid.errors import IbidError
from ibid.patience import patiently
from ibid.runtime import Runtime
from ibid.v1.dossier_pb2 import Dossier
from ibid.v1.model_gateway_pb2 import GetLedgerRequest
from ibid.v1.report_pb2 import Stage
from ibid.v1.run_pb2 import Run
from ibid.v1.spending_pb2 import Attempt, Usage
from ibid_services.orchestrator import metrics
from ibid_services.orchestrator.answer_cache import fresh_seconds
from ibid_services.orchestrator.store import states
from ibid_services.orchestrator.waking import CHORES, QUEUE, log_of

# The stage that a call's purpose belongs to. Any other purpose is a section's id.
_STAGES = {
    "triage": "triage",
    "plan": "plan",
    "explore": "explore",
    "critique": "critique",
    "conclusion": "conclude",
    "check": "conclude",
    "graph": "learn",
}
_PASSED_OVER_SECONDS = 0.001  # a stage that a depth has no use for


async def end_run(
    runtime: Runtime, ending: Run, dossier: Dossier, executor: str | None = None
) -> None:
    accounting = partial(account, runtime, ending, dossier)
    with suppress(IbidError):  # a run must be able to end, whatever else is down
        await (patiently(accounting) if ending.HasField("report") else accounting())
    kept = Dossier()
    kept.CopyFrom(dossier)
    kept.ClearField("notebooks")
    kept.ClearField("original")
    ended = await runtime.database.write(
        states.end,
        ending,
        kept,
        ephemeral_seconds=runtime.settings.ephemeral_seconds,
        fresh_seconds=fresh_seconds(ending, dossier),
        executor=executor,
    )
    if ended:
        metrics.note_ended(ending)
    for topic in (log_of(ending.id), CHORES, QUEUE):
        await runtime.shared.notify(topic)


async def account(runtime: Runtime, run: Run, dossier: Dossier) -> None:
    """Fills in the run's usage, and its receipt's attempts and stages."""
    request = GetLedgerRequest(run_id=run.id)
    attempts = (await runtime.peers.model_gateway.GetLedger(request, timeout=40)).attempts
    run.usage.CopyFrom(_total(attempts, sum(dossier.seconds.values())))
    if run.HasField("report"):
        receipt = run.report.receipt
        del receipt.attempts[:], receipt.stages[:]
        receipt.attempts.extend(attempts)
        receipt.stages.extend(_stages(attempts, dossier.seconds))


def _stages(attempts: Sequence[Attempt], seconds: Mapping[str, float]) -> list[Stage]:
    spent = defaultdict(list)
    for attempt in attempts:
        spent[_STAGES.get(attempt.purpose, "write")].append(attempt)
    order = ["triage", "plan", "gather", "explore", "critique", "write", "revise", "conclude"]
    return [
        Stage(name=name, usage=_total(spent[name], seconds.get(name, 0)))
        for name in [*order, "learn"]
        if seconds.get(name, 0) > _PASSED_OVER_SECONDS or spent[name]
    ]


def _total(attempts: Iterable[Attempt], seconds: float) -> Usage:
    total = Usage(seconds=round(seconds, 3))
    for attempt in attempts:
        total.model_calls += 1
        total.prompt_tokens += attempt.usage.prompt_tokens
        total.completion_tokens += attempt.usage.completion_tokens
        total.cost_usd += attempt.usage.cost_usd
    return total
