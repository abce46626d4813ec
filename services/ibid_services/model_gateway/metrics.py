"""What operators can see of provider calls."""

from opentelemetry import metrics

from ibid.v1.spending_pb2 import Attempt

_meter = metrics.get_meter("ibid")
_attempts = _meter.create_counter("ibid.model.attempts", "{request}", "Requests to providers.")
_tokens = _meter.create_counter("ibid.model.tokens", "{token}", "Tokens sent and received.")
_cost = _meter.create_counter("ibid.model.cost", "{USD}", "Cost, at the routing table's prices.")


def note_attempt(attempt: Attempt) -> None:
    model = {"gen_ai.provider.name": attempt.provider, "gen_ai.request.model": attempt.model}
    outcome = attempt.failure or Attempt.Outcome.Name(attempt.outcome).lower()
    _attempts.add(1, {**model, "ibid.outcome": outcome, "ibid.fallback": attempt.fallback})
    _tokens.add(attempt.usage.prompt_tokens, model | {"gen_ai.token.type": "input"})
    _tokens.add(attempt.usage.completion_tokens, model | {"gen_ai.token.type": "output"})
    _cost.add(attempt.usage.cost_usd, model)
