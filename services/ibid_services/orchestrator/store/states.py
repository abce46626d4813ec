"""How a run moves between states: pausing, taking the user's input, and ending."""

import time
from typing import Any

from sqlalchemy import Connection, Row, select

from ibid.errors import RateLimited, WrongState
from ibid.v1.dossier_pb2 import Dossier
from ibid.v1.research_pb2 import SendInputRequest
from ibid.v1.run_pb2 import Event, Run, Waiting
from ibid_services.orchestrator.store import chores, events
from ibid_services.orchestrator.store import runs as run_store
from ibid_services.orchestrator.store.tables import inputs, runs

_MOST_INPUTS = 30


def inputs_after(
    db: Connection, run_id: str, taken: int, *, last_call: bool = False
) -> list[SendInputRequest]:
    """If the `last_call` finds none, later ones are refused, so that none is lost in silence."""
    _locked(db, run_id)
    query = select(inputs.c.input).where(inputs.c.run_id == run_id, inputs.c.position >= taken)
    found = list(map(SendInputRequest.FromString, db.scalars(query.order_by(inputs.c.position))))
    if last_call and not any(sent.text for sent in found):
        _set(db, run_id, takes_input=False)
    return found


def pause(db: Connection, run_id: str, executor: str, dossier: Dossier, waiting: Waiting) -> bool:
    """False if the user has spoken meanwhile, and must be heard first."""
    if inputs_after(db, run_id, dossier.inputs_taken):
        return False
    key = f"waiting/{waiting.gate}/{dossier.plans}/{dossier.critiques}"
    if events.append(db, run_id, {key: Event(waiting=waiting)}, executor):
        _set(db, run_id, state=Run.WAITING, executor=None, dossier=dossier.SerializeToString())
        expires = waiting.expires_at.ToMicroseconds() / 1e6
        chores.schedule(db, run_id, chores.Kind.END_REVIEW, expires)
    return True


def resume(db: Connection, run_id: str) -> None:
    row = _locked(db, run_id)
    if row and row.state == Run.WAITING:
        queued = {"leg": runs.c.leg + 1, "leg_queued": time.time(), "leg_begun": None}
        _set(db, run_id, state=Run.RUNNING, **queued)
    chores.drop(db, run_id, chores.Kind.END_REVIEW)


def give_input(db: Connection, owner: str, sent: SendInputRequest) -> Run:
    run_store.get(db, owner, sent.id)
    row = _locked(db, sent.id)
    if not row or row.state not in run_store.ACTIVE:
        raise WrongState("The run has ended.", "Ask a follow-up question instead.")
    if not row.takes_input and sent.action != SendInputRequest.FINISH:
        raise WrongState("The report is being finished.", "Ask a follow-up question instead.")
    if sent.action == SendInputRequest.CONTINUE and row.state != Run.WAITING:
        raise WrongState("The run is not waiting for a review.", "Use STEER to redirect it.")
    position = len(inputs_after(db, sent.id, 0))
    if position >= _MOST_INPUTS and sent.action == SendInputRequest.STEER:
        raise RateLimited(f"A run can be steered {_MOST_INPUTS} times.", "Let it finish.")
    stored = {"run_id": sent.id, "position": position, "input": sent.SerializeToString()}
    db.execute(inputs.insert().values(stored))
    _set(db, sent.id, cache_key=None)  # what the user has shaped answers nobody else's question
    resume(db, sent.id)
    return run_store.get(db, owner, sent.id)


def end(
    db: Connection,
    ending: Run,
    dossier: Dossier,
    *,
    ephemeral_seconds: float,
    fresh_seconds: float = 0,
    executor: str | None = None,
) -> bool:
    """Ends a run once. False if it had ended already, or is not the executor's."""
    row, now, request = _locked(db, ending.id), time.time(), dossier.request
    if not row or row.state not in run_store.ACTIVE or (executor and row.executor != executor):
        return False
    run_store.describe(db, ending.id, ending)
    ended = {"ended": now, "fresh_until": now + fresh_seconds if fresh_seconds else None}
    stored = dossier.SerializeToString()
    _set(db, ending.id, state=ending.state, executor=None, dossier=stored, **ended)
    events.close(db, ending.id)
    chores.drop(db, ending.id, chores.Kind.END_REVIEW)
    if request.webhook.url:
        chores.schedule(db, ending.id, chores.Kind.ANNOUNCE, now)
    if request.ephemeral:
        chores.schedule(db, ending.id, chores.Kind.ERASE, now + ephemeral_seconds)
    elif request.workspace and ending.report.claims and not ending.cached:
        chores.schedule(db, ending.id, chores.Kind.LEARN, now)
    return True


def _locked(db: Connection, run_id: str) -> Row[Any, Any, Any] | None:
    query = select(runs.c.state, runs.c.executor, runs.c.takes_input).where(runs.c.id == run_id)
    return db.execute(query.with_for_update()).first()


def _set(db: Connection, run_id: str, **values: Any) -> None:
    db.execute(runs.update().where(runs.c.id == run_id).values(values))
