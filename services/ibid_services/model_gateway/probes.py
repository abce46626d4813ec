"""Finding out what providers offer, and proving that keys and models work."""

import asyncio
import time

from ibid.v1.model_gateway_pb2 import GenerateRequest, Routing
from ibid.v1.probe_pb2 import Probe
from ibid.v1.spending_pb2 import Attempt, Spending
from ibid_services.model_gateway.exchange import Exchange
from ibid_services.model_gateway.failures import Cure, Failure, Scope, refused_parameter
from ibid_services.model_gateway.prompting import Fit, build
from ibid_services.model_gateway.race import Gateway
from ibid_services.model_gateway.table import Model, Provider

_LISTING_SECONDS = 10
_ANSWER_SECONDS = 30
_TINY = GenerateRequest(prompt="Reply with the word OK.", expected_tokens=4)
_TINY_TOKENS = 16


async def describe(gateway: Gateway, provider: Provider, list_offered: bool) -> Routing.Provider:
    trouble = await gateway.health.trouble(Model(provider=provider, id=""))
    described = Routing.Provider(name=provider.name, problem=trouble.detail if trouble else "")
    if list_offered:
        adapter = await gateway.clients.of(provider)
        try:
            described.offered.extend(await asyncio.wait_for(adapter.offered(), _LISTING_SECONDS))
        except Failure as failure:
            described.problem = f"its models could not be listed: {failure.detail}"
        except TimeoutError:
            described.problem = "it did not list its models in time"
    return described


async def probe_all(gateway: Gateway) -> list[Probe]:
    """A listing proves nothing: NIM's needs no key, and names models that are gone."""
    router = gateway.router
    chains = [router.chain(role, Spending()) for role in router.roles]
    models = {model.name: model for chain in chains for model in chain}
    unnamed = []
    for provider in router.enabled.values():
        if any(model.provider is provider for model in models.values()):
            continue
        if default := provider.default_fast_model or provider.default_model:
            model = router.model(f"{provider.name}/{default}")
            models[model.name] = model
        else:
            remedy = f"Set IBID_MODEL={provider.name}/ID; `ibid models` lists the ids."
            unnamed.append(Probe(name=provider.name, problem=f"No model is named. {remedy}"))
    return [*await asyncio.gather(*(_probe(gateway, model) for model in models.values())), *unnamed]


async def _probe(gateway: Gateway, model: Model, refused: frozenset[str] = frozenset()) -> Probe:
    adapter = await gateway.clients.of(model.provider)
    if wait := await gateway.health.pace(model):
        problem = f"This minute's requests are used up. Try again in {wait:.0f} s."
        return Probe(name=model.name, problem=problem)
    prompt = build(_TINY, model, Fit(model.context, _TINY_TOKENS, refused), "")
    exchange = Exchange(adapter, model, prompt, _TINY_TOKENS, Attempt())
    failure: Failure | None = Failure("network", "it did not begin to answer in time")
    try:
        await asyncio.wait(
            [exchange.begun], timeout=None if model.provider.local else _ANSWER_SECONDS
        )
        failure = exchange.begun.result() if exchange.begun.done() else failure
        if failure and failure.cure is Cure.LONGER_ANSWER:  # it spent the few tokens thinking
            failure = None
    finally:
        exchange.end(Attempt.FAILED if failure else Attempt.ANSWERED, failure)
    if failure and failure.cure is Cure.FEWER_PARAMETERS:
        fewer = refused | {refused_parameter(failure.said)}
        if fewer != refused:
            return await _probe(gateway, model, fewer)
    if failure:
        await gateway.health.report(model, failure)
        problem = f"{failure.detail[0].upper()}{failure.detail[1:]}. {_remedy(model, failure)}"
        return Probe(name=model.name, problem=problem)
    await gateway.health.clear(model)
    return Probe(name=model.name, detail=f"answered in {time.monotonic() - exchange.started:.1f} s")


def _remedy(model: Model, failure: Failure) -> str:
    variable = model.provider.name.upper()
    if failure.kind == "auth" and failure.scope is Scope.ACCOUNT:
        return f"Check {variable}_API_KEY, and the account's balance."
    if failure.kind in ("network", "parse_error"):
        return f"Check {variable}_BASE_URL and any proxy, and that the server is running."
    if failure.cure in (Cure.RETRY, Cure.ROTATE):
        return "Try again later."
    if model.provider.name == "ollama" and failure.kind == "provider_down":
        return f"Run `ollama pull {model.id}`."
    return "Choose another model with IBID_MODEL, or under [roles] in ibid.toml; see `ibid models`."
