"""What each run has spent. An attempt is booked at its worst case first, and corrected after."""

import math
import time
from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    func,
    select,
)

from ibid.errors import BudgetExhausted
from ibid.v1.spending_pb2 import Attempt, Budget
from ibid_services.model_gateway.prompting import Prompt
from ibid_services.model_gateway.table import Model

_attempts = Table(
    "model_attempts",
    MetaData(),
    Column("id", Text, primary_key=True),
    Column("owner", Text),
    Column("run_id", Text),
    Column("started", Double),
    # Until when its reservation may yet shrink. If its replica dies, the whole of it stands.
    Column("open_until", Double),
    Column("tokens", Integer),
    Column("cost", Double),
    Column("attempt", LargeBinary),
)
_REMEDY = "Raise the budget, or ask for less."


@dataclass(frozen=True)
class Account:
    owner: str
    run_id: str
    budget: Budget


@dataclass(frozen=True)
class Reservation:
    id: str
    output_tokens: int


def reserve(
    db: Connection, account: Account, model: Model, prompt: Prompt, attempt: Attempt, seconds: float
) -> Reservation | None:
    """None if there is no room now, but may be once the attempts under way have ended."""
    budget, output = account.budget, prompt.most_output
    if budget.max_model_calls or budget.max_tokens or budget.max_cost_usd:
        if db.dialect.name == "postgresql":
            run = func.hashtextextended(f"ledger/{account.owner}/{account.run_id}", 0)
            db.execute(select(func.pg_advisory_xact_lock(run)))
        query = select(_attempts.c.tokens, _attempts.c.cost, _attempts.c.open_until)
        rows = db.execute(query.where(_of_run(account.owner, account.run_id))).all()
        if 0 < budget.max_model_calls <= len(rows):
            raise BudgetExhausted(f"The run has made its {len(rows)} model calls.", _REMEDY)
        ended = [(row.tokens, row.cost) for row in rows if row.open_until < time.time()]
        if _affordable(budget, ended, model, prompt) < prompt.least_output:
            raise BudgetExhausted("The next model call could pass the run's budget.", _REMEDY)
        output = _affordable(budget, [(row.tokens, row.cost) for row in rows], model, prompt)
        if output < prompt.least_output:
            return None
    reservation, now = Reservation(uuid4().hex, output), time.time()
    row = {
        "id": reservation.id,
        "owner": account.owner,
        "run_id": account.run_id,
        "started": now,
        "open_until": now + seconds,
        "tokens": prompt.tokens + output,
        "cost": model.cost(prompt.tokens, output),
        "attempt": attempt.SerializeToString(),
    }
    if account.run_id:
        db.execute(_attempts.insert(), row)
    return reservation


def settle(db: Connection, reservation: Reservation, attempt: Attempt) -> None:
    spent = {
        "open_until": 0,
        "tokens": attempt.usage.prompt_tokens + attempt.usage.completion_tokens,
        "cost": attempt.usage.cost_usd,
        "attempt": attempt.SerializeToString(),
    }
    db.execute(_attempts.update().where(_attempts.c.id == reservation.id), spent)


def release(db: Connection, reservation: Reservation) -> None:
    """For an attempt that was never made."""
    db.execute(_attempts.delete().where(_attempts.c.id == reservation.id))


def attempts_of(db: Connection, owner: str, run_id: str) -> list[Attempt]:
    query = select(_attempts.c.attempt).where(_of_run(owner, run_id)).order_by(_attempts.c.started)
    return [Attempt.FromString(stored) for stored in db.scalars(query)]


def forget(db: Connection, owner: str, run_id: str) -> None:
    db.execute(_attempts.delete().where(_of_run(owner, run_id)))


def _of_run(owner: str, run_id: str) -> ColumnElement[bool]:
    return (_attempts.c.owner == owner) & (_attempts.c.run_id == run_id)


def _affordable(
    budget: Budget, spent: list[tuple[int, float]], model: Model, prompt: Prompt
) -> int:
    """The longest answer that the budget still pays for."""
    limits: list[float] = [prompt.most_output]
    if budget.max_tokens:
        limits.append(budget.max_tokens - sum(tokens for tokens, _ in spent) - prompt.tokens)
    if budget.max_cost_usd:
        if model.price is None:
            raise BudgetExhausted(
                f"{model.name} has no price, so a budget in dollars cannot be kept.",
                f'Set `price` under [models."{model.name}"] in ibid.toml.',
            )
        left = budget.max_cost_usd - sum(cost for _, cost in spent) - model.cost(prompt.tokens, 0)
        if left < model.cost(0, prompt.most_output):
            limits.append(left / model.cost(0, 1) if left > 0 else 0)
    return math.floor(min(limits))
