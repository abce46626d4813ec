"""What each run has spent. An attempt is booked at its worst case first, and corrected after."""

import asyncio
import math
import time
from contextlib import suppress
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
from ibid.patience import patiently
from ibid.storage.database import Database, upsert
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

    @property
    def limited(self) -> bool:
        budget = self.budget
        return bool(budget.max_model_calls or budget.max_tokens or budget.max_cost_usd)


class Booking:
    """One attempt's row. Once made it is written whatever happens, so settle or release it."""

    def __init__(
        self,
        database: Database,
        account: Account,
        model: Model,
        prompt: Prompt,
        attempt: Attempt,
        seconds: float,
    ) -> None:
        self._database, self._account, self._model, self._prompt = database, account, model, prompt
        self._id, now = uuid4().hex, time.time()
        row = {"started": now, "open_until": now + seconds, "attempt": attempt.SerializeToString()}
        self._reserving = asyncio.ensure_future(patiently(database.write, self._reserve, row))

    async def output_tokens(self) -> int | None:
        """The limit for the answer. None if there is no room until other attempts have ended."""
        if self._account.limited:
            return await asyncio.shield(self._reserving)
        return self._prompt.most_output  # with nothing to enforce, the request need not wait

    async def settle(self, attempt: Attempt) -> None:
        await self._reserving
        spent = _attempts.update().values(
            open_until=0,
            tokens=attempt.usage.prompt_tokens + attempt.usage.completion_tokens,
            cost=attempt.usage.cost_usd,
            attempt=attempt.SerializeToString(),
        )
        spent = spent.where(_attempts.c.id == self._id)
        await patiently(self._database.write, lambda db: db.execute(spent))

    async def release(self) -> None:
        """For an attempt that was never made."""
        with suppress(BudgetExhausted):
            if await self._reserving:
                unused = _attempts.delete().where(_attempts.c.id == self._id)
                await self._database.write(lambda db: db.execute(unused))

    def _reserve(self, db: Connection, row: dict[str, object]) -> int | None:
        account, prompt = self._account, self._prompt
        output = self._room(db) if account.limited else prompt.most_output
        if output < prompt.least_output:
            return None
        if account.run_id:
            worst = {
                "tokens": prompt.tokens + output,
                "cost": self._model.cost(prompt.tokens, output),
            }
            names = {"id": self._id, "owner": account.owner, "run_id": account.run_id}
            # A commit whose answer was lost is made again.
            db.execute(upsert(db, _attempts).on_conflict_do_nothing(), names | row | worst)
        return output

    def _room(self, db: Connection) -> int:
        """Takes the run's lock, which lasts until the row is written."""
        account, budget = self._account, self._account.budget
        if db.dialect.name == "postgresql":
            run = func.hashtextextended(f"ledger/{account.owner}/{account.run_id}", 0)
            db.execute(select(func.pg_advisory_xact_lock(run)))
        query = select(_attempts.c.tokens, _attempts.c.cost, _attempts.c.open_until)
        rows = db.execute(query.where(_of_run(account.owner, account.run_id))).all()
        if 0 < budget.max_model_calls <= len(rows):
            raise BudgetExhausted(f"The run has made its {len(rows)} model calls.", _REMEDY)
        ended = [(row.tokens, row.cost) for row in rows if row.open_until < time.time()]
        if _affordable(budget, ended, self._model, self._prompt) < self._prompt.least_output:
            raise BudgetExhausted("The next model call could pass the run's budget.", _REMEDY)
        booked = [(row.tokens, row.cost) for row in rows]
        return _affordable(budget, booked, self._model, self._prompt)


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
