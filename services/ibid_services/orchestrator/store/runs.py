"""Finding, adding and removing runs."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, false, func, select, true, tuple_

from ibid.errors import InvalidInput, NotFound
from ibid.storage.database import upsert
from ibid.v1.dossier_pb2 import Dossier
from ibid.v1.report_pb2 import Report
from ibid.v1.research_pb2 import ListRunsRequest, ListRunsResponse
from ibid.v1.run_pb2 import Run
from ibid_services.orchestrator.store.tables import runs

ACTIVE = (Run.QUEUED, Run.RUNNING, Run.WAITING)


def owned(owner: str, run_id: str) -> ColumnElement[bool]:
    return (runs.c.id == run_id) & (runs.c.owner == owner) if run_id.isalnum() else false()


def missing(run_id: str) -> NotFound:
    return NotFound(f"There is no run {run_id[:60]!r}.", "List yours with `ibid runs list`.")


def get(db: Connection, owner: str, run_id: str) -> Run:
    query = select(runs.c.run, runs.c.state, runs.c.report).where(owned(owner, run_id))
    if not (row := db.execute(query).first()):
        raise missing(run_id)
    run = _run(row)
    if row.report is not None:
        run.report.CopyFrom(Report.FromString(row.report))
    return run


def dossier(db: Connection, owner: str, run_id: str) -> Dossier:
    if (stored := db.scalar(select(runs.c.dossier).where(owned(owner, run_id)))) is None:
        raise missing(run_id)
    return Dossier.FromString(stored)


def by_request(db: Connection, owner: str, request_id: str) -> Run | None:
    query = select(runs.c.id).where(runs.c.owner == owner, runs.c.request_id == request_id)
    return get(db, owner, found) if (found := db.scalar(query)) else None


def add(db: Connection, owner: str, run: Run, dossier: Dossier, **more: Any) -> bool:
    """False if the owner has used the request's id already."""
    created = run.created.ToMicroseconds() / 1e6
    row = {
        "id": run.id,
        "owner": owner,
        "request_id": dossier.request.request_id or None,
        "folded_question": run.question.casefold(),
        "label": run.label,
        "state": run.state,
        "cached": run.cached,
        "created": created,
        "leg": 0,
        "leg_queued": created,
        "takes_input": True,
        "last_sequence": 0,
        "run": run.SerializeToString(),
        "dossier": dossier.SerializeToString(),
    }
    insert = upsert(db, runs).values(row | more).on_conflict_do_nothing()
    return db.scalar(insert.returning(runs.c.id)) is not None


def describe(db: Connection, run_id: str, news: Run) -> None:
    """Replaces those fields of the run that are set in `news`."""
    stored = db.scalar(select(runs.c.run).where(runs.c.id == run_id).with_for_update())
    if stored is None:
        return
    run = Run.FromString(stored)
    for field, _ in news.ListFields():
        run.ClearField(field.name)  # type: ignore[arg-type]
    run.MergeFrom(news)
    run.ClearField("report")
    row = {"run": run.SerializeToString()}
    if news.HasField("report"):
        row["report"] = news.report.SerializeToString()
    db.execute(runs.update().where(runs.c.id == run_id).values(row))


def page(db: Connection, owner: str, request: ListRunsRequest, size: int) -> ListRunsResponse:
    if "\0" in request.query + request.label:
        return ListRunsResponse()
    query = select(runs.c.id, runs.c.created, runs.c.run, runs.c.state).where(
        runs.c.owner == owner,
        runs.c.folded_question.contains(request.query.casefold(), autoescape=True),
        runs.c.label == request.label if request.label else true(),
        _before(request.page_token),
    )
    rows = db.execute(query.order_by(runs.c.created.desc(), runs.c.id.desc()).limit(size + 1)).all()
    token = f"{rows[size - 1].created!r}_{rows[size - 1].id}" if len(rows) > size else ""
    return ListRunsResponse(runs=map(_run, rows[:size]), next_page_token=token)


def ids(db: Connection, owner: str) -> list[str]:
    return list(db.scalars(select(runs.c.id).where(runs.c.owner == owner)))


def counts(db: Connection, owner: str) -> tuple[int, int]:
    """How many runs the owner has, and how many of them came from the cache."""
    query = select(func.count(), func.count().filter(runs.c.cached)).where(runs.c.owner == owner)
    total, cached = db.execute(query).one()
    return total, cached


def fresh(db: Connection, cache_key: str, now: float) -> list[Run]:
    """The runs whose answers may be reused, newest first and without their reports."""
    query = select(runs.c.run, runs.c.state).where(
        runs.c.cache_key == cache_key, runs.c.fresh_until > now
    )
    return [_run(row) for row in db.execute(query.order_by(runs.c.created.desc()).limit(1000))]


def remove(db: Connection, run_id: str) -> None:
    db.execute(runs.delete().where(runs.c.id == run_id))


def _run(row: Row[*tuple[Any, ...]]) -> Run:
    run = Run.FromString(row.run)
    run.state = row.state
    return run


def _before(token: str) -> ColumnElement[bool]:
    if not token:
        return true()
    created, _, run_id = token.partition("_")
    if not (run_id.isalnum() and created.isascii() and created.replace(".", "", 1).isdigit()):
        raise InvalidInput("That page token is not one of Ibid's.", "Send `next_page_token`.")
    return tuple_(runs.c.created, runs.c.id) < (float(created), run_id)
