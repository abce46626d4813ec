import asyncio

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from ibid.errors import ProvidersDown
from ibid_services.model_gateway.experience import Habits
from tests.services.model_gateway.scripted import STALLS, answers, delta, says, streams
from tests.stack import as_user

KEEPS_ALIVE = streams(delta(role="assistant"), *[b": OPENROUTER PROCESSING\n\n", 0.1] * 3000)


async def test_a_late_model_loses_to_the_next_and_is_closed_and_billed(gateway, provider):
    provider.script("openai/a", KEEPS_ALIVE)
    client = await gateway("openai/a,groq/b", toml="models.'openai/a'.price = [1, 2]")
    assert await client.generate() == "Fine."
    await provider.hung_up.wait()
    await client.generate()
    assert await client.outcomes() == ["LOST_RACE", "ANSWERED", "ANSWERED"]
    assert provider.called == ["openai/a", "groq/b", "groq/b"]
    loser = (await client.ledger())[0].usage
    assert loser.prompt_tokens > 0 and loser.cost_usd == loser.prompt_tokens / 1e6


async def test_a_model_that_is_alone_races_itself(gateway, provider):
    provider.script("openai/a", says("Quick."), STALLS)
    client = await gateway("openai/a")
    assert [await client.generate(), await client.generate()] == ["Quick.", "Fine."]
    assert await client.outcomes() == ["ANSWERED", "LOST_RACE", "ANSWERED"]


async def test_a_race_in_which_all_have_stalled_is_not_waited_out(gateway, provider):
    provider.script("openai/a", says("Quick."), STALLS, STALLS, STALLS)
    client = await gateway("openai/a")
    assert [await client.generate(), await client.generate()] == ["Quick.", "Fine."]
    assert await client.outcomes() == ["ANSWERED", *["LOST_RACE"] * 3, "ANSWERED"]


def test_lateness_follows_the_models_own_timing():
    def late_after(*seconds):
        habits = Habits()
        habits.first_token_seconds.extend(seconds)
        return habits.late_after()

    assert late_after() == 3
    assert late_after(*[4] * 18, 60, 60) == 8
    assert late_after(0.01) == 1.5 and late_after(40) == 45


async def test_a_slow_provider_does_not_get_double_load(gateway, provider):
    provider.script("openai/a", says("Quick."), *[says(2.5, "Slow.")] * 60)
    client = await gateway("openai/a")
    await client.generate()
    await asyncio.gather(*(client.generate() for _ in range(20)))
    assert 21 < len(provider.called) <= 21 + 12


async def test_a_local_server_is_never_raced(gateway, provider):
    provider.script("ollama/a", says("Quick."), says(2, "Slow."))
    client = await gateway("ollama/a,openai/b")
    assert [await client.generate(), await client.generate()] == ["Quick.", "Slow."]
    assert provider.called == ["ollama/a"] * 2


@pytest.mark.parametrize(
    ("reply", "deadline"), [(KEEPS_ALIVE, "first_token"), (streams("Half", 3600), "idle")]
)
async def test_silence_ends_an_attempt(gateway, provider, reply, deadline):
    provider.script("openai/a", reply)
    client = await gateway("openai/a,groq/b", toml=f"providers.openai.{deadline}_seconds = 0.3")
    assert await client.generate() == "Fine."
    assert await client.outcomes() == ["network", "ANSWERED"]


@pytest.mark.parametrize("reply", [STALLS, streams(*["more ", 0.05] * 3000)])
async def test_a_role_has_a_total_deadline(gateway, provider, reply):
    provider.script("openai/a", reply)
    client = await gateway("openai/a", toml="roles.general.seconds = 1")
    with pytest.raises(ProvidersDown, match="in time"):
        await client.generate()
    await provider.hung_up.wait()


async def test_a_caller_that_leaves_stops_the_spending(gateway, provider):
    provider.script("openai/a", streams(*["more ", 0.05] * 3000))
    client = await gateway("openai/a")
    with as_user():
        pieces = client.stub.Generate(client.request())
        await anext(pieces)
        await pieces.aclose()
    await provider.hung_up.wait()
    assert await client.outcomes() in (["CANCELLED"], ["OUTCOME_UNSPECIFIED"])


async def test_pacing_allows_a_burst_and_free_models_share_one_allowance(gateway, provider):
    toml = "providers.openrouter.free_requests_per_minute = 8"
    client = await gateway("openrouter/a:free,openrouter/b:free,groq/c", toml=toml)
    await asyncio.gather(*(client.generate() for _ in range(10)))
    assert sorted(provider.called) == ["groq/c"] * 2 + ["openrouter/a:free"] * 8
    assert await client.outcomes() == ["ANSWERED"] * 10


async def test_every_attempt_is_a_genai_span(gateway, provider):
    spans = InMemorySpanExporter()
    if not isinstance(trace.get_tracer_provider(), TracerProvider):
        trace.set_tracer_provider(TracerProvider())
    trace.get_tracer_provider().add_span_processor(SimpleSpanProcessor(spans))
    provider.script("openai/a", answers(503))
    await (await gateway("openai/a,groq/b")).generate()
    spans.shutdown()
    failed, answered = (s for s in spans.get_finished_spans() if s.name.startswith("chat "))
    assert failed.attributes["error.type"] == "provider_down"
    assert answered.attributes["gen_ai.provider.name"] == "groq"
    assert answered.attributes["gen_ai.usage.output_tokens"] == 7
    assert failed.parent.span_id == answered.parent.span_id
