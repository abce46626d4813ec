"""Getting some model of a chain to begin an answer: pacing, paying, racing and failing over."""

import asyncio
import math
import time
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

from ibid.errors import BudgetExhausted, IbidError, ProvidersDown
from ibid.rpc.context import current_user, seconds_left
from ibid.runtime import Runtime
from ibid.v1.model_gateway_pb2 import GenerateRequest
from ibid.v1.spending_pb2 import Attempt
from ibid_services.model_gateway.clients import Clients
from ibid_services.model_gateway.exchange import Exchange
from ibid_services.model_gateway.experience import Experience
from ibid_services.model_gateway.failures import Cure, Failure
from ibid_services.model_gateway.health import Health
from ibid_services.model_gateway.ledger import Account, Booking
from ibid_services.model_gateway.lineup import Candidate, Lineup
from ibid_services.model_gateway.prompting import build
from ibid_services.model_gateway.routing import Router
from ibid_services.model_gateway.table import Model

_MOST_AT_ONCE = 3
# When all of those stall, though the model is known to be quicker, the newest is begun afresh.
_REPLACEMENTS = 2
_LOOK_AGAIN_SECONDS = 0.25
# A role's deadline is meant for hosted models.
_LOCAL_PATIENCE = 10


@dataclass(frozen=True)
class Gateway:
    """What every call shares."""

    runtime: Runtime
    router: Router
    clients: Clients
    health: Health
    experience: Experience


class Race:
    """All the attempts of one call. Each that it starts is ended, and booked, exactly once."""

    def __init__(self, gateway: Gateway, request: GenerateRequest, chain: list[Model]) -> None:
        self._gateway, self._request = gateway, request
        self._role = gateway.router.role(request.role)
        patience = _LOCAL_PATIENCE if any(model.provider.local for model in chain) else 1
        # Give up a little before the caller does, so that it learns why.
        seconds = min(self._role.seconds * patience, 0.95 * (seconds_left() or math.inf))
        self.deadline = time.monotonic() + seconds
        spending = request.spending
        self._account = Account(current_user(), spending.run_id, spending.budget)
        self._lineup = Lineup(self.deadline)
        self._enter(chain)
        self._running: dict[Exchange, Candidate] = {}
        self._extra: set[Exchange] = set()
        self._bookings: dict[Exchange, Booking] = {}
        self._chores: list[asyncio.Task[None]] = []
        self._replacements = _REPLACEMENTS
        self._over_budget: BudgetExhausted | None = None

    async def winner(self, written: str) -> Exchange:
        """The first attempt to give a token. It is the caller's to `end` or `fail`."""
        while time.monotonic() < self.deadline:
            for exchange in list(self._running):
                if exchange.begun.done() and (failure := exchange.begun.result()):
                    await self.fail(exchange, failure)
                elif exchange.begun.done():
                    self._crown(exchange)
                    return exchange
            if not self._running and not self._lineup.remaining():
                break
            pause = min(await self._advance(written), self.deadline - time.monotonic())
            if self._running:
                begun = [exchange.begun for exchange in self._running]
                await asyncio.wait(begun, timeout=pause, return_when=asyncio.FIRST_COMPLETED)
            elif self._lineup.remaining():
                await asyncio.sleep(pause)
        for exchange in list(self._running):
            await self.fail(exchange, Failure("network", "it did not begin to answer in time"))
        raise self._giving_up()

    def end(
        self, exchange: Exchange, outcome: Attempt.Outcome.ValueType, failure: Failure | None = None
    ) -> None:
        del self._running[exchange]
        self._leave_race(exchange)
        self._gateway.experience.calls[exchange.model.provider.name] -= 1
        exchange.end(outcome, failure)
        self._in_background(self._bookings.pop(exchange).settle(exchange.attempt))

    async def fail(self, exchange: Exchange, failure: Failure) -> None:
        self._running[exchange].failed(failure, exchange.prompt)
        self.end(exchange, Attempt.FAILED, failure)
        if failure.cure is Cure.ROTATE:
            self._enter(self._gateway.router.rotation(exchange.model))
        await self._gateway.health.report(exchange.model, failure)

    async def close(self) -> None:
        """Once it returns, the ledger is up to date."""
        for exchange in list(self._running):
            self.end(exchange, Attempt.CANCELLED)
        if self._chores:
            await asyncio.wait(self._chores)

    def _enter(self, models: list[Model]) -> None:
        for model in models:
            habits = self._gateway.experience.habits(model.name)
            self._lineup.add(model, habits, self._role.output_tokens)

    def _crown(self, winner: Exchange) -> None:
        self._running[winner].habits.first_token_seconds.append(winner.attempt.first_token_seconds)
        self._leave_race(winner)
        for loser, candidate in list(self._running.items()):
            if loser is winner:
                continue
            self.end(loser, Attempt.LOST_RACE)
            if loser.started < winner.started and loser.model.name != winner.model.name:
                candidate.habits.first_token_seconds.append(loser.attempt.usage.seconds)
                slow = self._gateway.health.report(loser.model, Failure("network", "it is slow"))
                self._in_background(slow)

    def _leave_race(self, exchange: Exchange) -> None:
        if exchange in self._extra:
            self._extra.remove(exchange)
            self._gateway.experience.races[exchange.model.provider.name] -= 1

    async def _advance(self, written: str) -> float:
        """Starts an attempt if one is due. Returns how long nothing else will be."""
        if self._running:
            newest, candidate = next(reversed(self._running.items()))
            full = len(self._running) >= _MOST_AT_ONCE
            may_replace = self._replacements and candidate.habits.first_token_seconds
            if newest.model.provider.local or (full and not may_replace):
                return self.deadline - time.monotonic()
            if (early := newest.started + candidate.habits.late_after() - time.monotonic()) > 0:
                return early
            if full:  # the older ones stay, in case the model has only become slow
                self._replacements -= 1
                self.end(newest, Attempt.LOST_RACE)
        await self._consult_health()
        ready = [c for c in self._lineup.remaining() if c.not_before <= time.monotonic()]
        idle = [candidate for candidate in ready if candidate not in self._running.values()]
        for candidate in idle or ready:
            if self._running and not self._gateway.experience.may_race_on(candidate.model.provider):
                break  # wait for a place, and leave the next provider's allowance alone
            if await (self._race if self._running else self._start)(candidate, written):
                return 0
        return _LOOK_AGAIN_SECONDS

    async def _race(self, candidate: Candidate, written: str) -> Exchange | None:
        experience, provider = self._gateway.experience, candidate.model.provider
        experience.races[provider.name] += 1  # before any wait, as other calls are late too
        exchange = None
        try:
            exchange = await self._start(candidate, written)
        finally:
            if exchange:
                self._extra.add(exchange)
            else:
                experience.races[provider.name] -= 1
        return exchange

    async def _consult_health(self) -> None:
        for candidate in self._lineup.remaining():
            if trouble := await self._gateway.health.trouble(candidate.model):
                candidate.shaky, candidate.problem = True, candidate.problem or trouble.detail
                if trouble.wait:
                    available = time.monotonic() + trouble.wait
                    candidate.not_before = max(candidate.not_before, available)
                if trouble.lasting:
                    candidate.tries = 0

    async def _start(self, candidate: Candidate, written: str) -> Exchange | None:
        gateway, model = self._gateway, candidate.model
        adapter = await gateway.clients.of(model.provider)
        try:
            prompt = build(self._request, model, candidate.fit, written)
        except Failure as failure:
            candidate.tries, candidate.problem = 0, failure.detail
            return None
        attempt = Attempt(
            purpose=self._request.purpose,
            provider=model.provider.name,
            model=model.id,
            fallback=candidate is not self._lineup.candidates[0],
        )
        seconds = self.deadline - time.monotonic()
        booking = Booking(gateway.runtime.database, self._account, model, prompt, attempt, seconds)
        output_tokens = None
        try:
            output_tokens = await self._admit(candidate, booking)
        finally:
            if not output_tokens:
                self._in_background(booking.release())
        if not output_tokens:
            await asyncio.wait(self._chores)  # or the unused booking would count against the next
            return None
        exchange = Exchange(adapter, model, prompt, output_tokens, attempt)
        gateway.experience.calls[model.provider.name] += 1
        self._running[exchange], self._bookings[exchange] = candidate, booking
        return exchange

    async def _admit(self, candidate: Candidate, booking: Booking) -> int | None:
        """The limit for the answer, or None if the budget or the provider's pace has no room."""
        try:
            output_tokens = await booking.output_tokens()
        except BudgetExhausted as refusal:
            candidate.tries, self._over_budget = 0, refusal
            return None
        if not output_tokens:
            candidate.problem = "the run's other calls hold what is left of its budget"
        elif wait := await self._gateway.health.pace(candidate.model):
            candidate.not_before = time.monotonic() + wait
            candidate.problem = "its requests for this minute are used up"
            return None
        return output_tokens

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        """So that it is done even if the caller leaves."""
        self._chores.append(self._gateway.runtime.spawn(work))

    def _giving_up(self) -> IbidError:
        return self._over_budget or ProvidersDown(
            f"No model answered ({self._lineup.problems() or 'time ran out'}).",
            "Run `ibid doctor`, or try again later.",
        )
