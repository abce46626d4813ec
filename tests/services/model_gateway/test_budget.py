import asyncio

import pytest

from ibid.errors import BudgetExhausted
from ibid.v1.model_gateway_pb2 import DeleteLedgerRequest, GetLedgerRequest
from tests.services.model_gateway.scripted import answers, finish, says, streams
from tests.stack import as_user

PRICED = "models.'openai/a'.price = [10, 30]"


async def uses_all_it_may(request):
    body = await request.json()
    usage = {"prompt_tokens": 10, "completion_tokens": body["max_completion_tokens"]}
    return await says(0.05, "Long.", usage=usage)(request)


@pytest.mark.parametrize(
    ("limit", "amount", "spent"),
    [
        ("max_model_calls", 3, lambda usage: usage.model_calls),
        ("max_tokens", 5000, lambda usage: usage.prompt_tokens + usage.completion_tokens),
        ("max_cost_usd", 0.15, lambda usage: usage.cost_usd),
    ],
)
async def test_replicas_calling_at_once_never_pass_a_budget(
    gateway, provider, storage, limit, amount, spent
):
    provider.script("openai/a", *[uses_all_it_may] * 20)
    replicas = [await gateway("openai/a", toml=PRICED, **storage) for _ in range(2)]
    replicas[1].run = replicas[0].run
    request = {"spending": {"budget": {limit: amount}}, "expected_tokens": 100}
    calls = [replica.generate(**request) for replica in replicas * 8]
    results = await asyncio.gather(*calls, return_exceptions=True)
    assert {type(result) for result in results} == {str, BudgetExhausted}
    attempts = await replicas[0].ledger()
    assert len(attempts) == len(provider.called)
    assert 0.9 * amount <= sum(spent(attempt.usage) for attempt in attempts) <= amount


async def test_a_call_waits_for_what_others_reserved_but_did_not_use(gateway, provider):
    client = await gateway("openai/a")
    request = {"spending": {"budget": {"max_tokens": 2000}}, "expected_tokens": 500}
    assert await asyncio.gather(*(client.generate(**request) for _ in range(4))) == ["Fine."] * 4


async def test_races_and_retries_need_budget_too(gateway, provider):
    provider.script("openai/a", says("Quick."), says(2, "Slow."), answers(503))
    client = await gateway("openai/a")
    await client.generate()
    assert await client.generate(spending={"budget": {"max_model_calls": 2}}) == "Slow."
    with pytest.raises(BudgetExhausted):
        await client.generate(spending={"budget": {"max_model_calls": 3}})
    assert len(provider.called) == 3


async def test_a_budget_in_dollars_refuses_a_model_without_a_price(gateway, provider):
    with pytest.raises(BudgetExhausted, match="no price"):
        await (await gateway("openai/a")).generate(spending={"budget": {"max_cost_usd": 1}})
    assert not provider.called


async def test_usage_is_what_the_provider_last_reported(gateway, provider):
    early = {"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 1}}
    last = {"prompt_tokens": 10, "completion_tokens": 4, "total_tokens": 40, "cost": 0.25}
    provider.script("xai/a", streams("Hi.", early, finish() | {"usage": last}))
    client = await gateway("xai/a")
    await client.generate()
    usage = (await client.ledger())[0].usage
    assert (usage.prompt_tokens, usage.completion_tokens, usage.cost_usd) == (10, 30, 0.25)


async def test_a_ledger_is_its_owners_alone_to_read_and_erase(gateway):
    client = await gateway("openai/a")
    await client.generate()
    with as_user("stranger"):
        assert not (await client.stub.GetLedger(GetLedgerRequest(run_id=client.run))).attempts
        await client.stub.DeleteLedger(DeleteLedgerRequest(run_id=client.run))
    assert len(await client.ledger()) == 1
    await client.call("DeleteLedger", DeleteLedgerRequest(run_id=client.run))
    assert not await client.ledger()
