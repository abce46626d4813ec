import asyncio
import sys

import pytest

from ibid.errors import BadSetting, InvalidInput, NoModel
from ibid.v1.model_gateway_pb2 import GetRoutingRequest, ProbeModelsRequest
from tests.services.model_gateway.scripted import KEY, answers
from tests.stack import environment

HOSTED = ["nvidia", "openrouter", "openai", "groq", "gemini", "anthropic", "xai"]


async def chains(client, **request):
    routing = await client.call("GetRouting", GetRoutingRequest(**request))
    return {chain.role: list(chain.models) for chain in routing.chains}


async def test_each_role_goes_to_nim_twice_and_then_to_a_free_model_whatever_else_has_a_key(
    gateway,
):
    found = await chains(await gateway(providers=HOSTED))
    assert len(found) == 11
    for chain in found.values():
        assert [name.partition("/")[0] for name in chain] == ["nvidia", "nvidia", "openrouter"]
        assert chain[0] != chain[1] and chain[2].endswith(":free")


@pytest.mark.parametrize("name", [*HOSTED, "llamacpp"])
async def test_any_single_provider_is_enough(gateway, provider, name):
    client = await gateway(providers=[name])
    assert await client.generate(role="planning") == "Fine."
    ((called, body),) = provider.requests
    assert called.startswith(f"{name}/") and "temperature" not in body
    limit = "max_completion_tokens" if name == "openai" else "max_tokens"
    assert body.keys() & {"max_tokens", "max_completion_tokens"} == {limit}


async def test_without_a_provider_there_is_no_model(gateway):
    client = await gateway()
    assert await chains(client) == {}
    with pytest.raises(NoModel, match="NVIDIA_API_KEY"):
        await client.generate()


async def test_without_a_provider_the_sdk_is_never_imported(tmp_path):
    program = f"""
import asyncio, pathlib, sys
from tests.stack import running
async def main():
    async with running(pathlib.Path({str(tmp_path)!r}), ["model_gateway"]):
        sys.exit("openai" in sys.modules)
asyncio.run(main())"""
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", program, env=environment(tmp_path)
    )
    assert await process.wait() == 0


async def test_a_request_names_a_model_a_fast_model_and_a_thinking_level(gateway, provider):
    client = await gateway(providers=["nvidia", "openai"])
    spending = {"model": "openai/big", "fast_model": "openai/small", "thinking": "HIGH"}
    await client.generate(spending=spending, role="risk")
    await client.generate(spending=spending, role="triage")
    await client.generate(role="planning")
    assert provider.called[:2] == ["openai/big", "openai/small"]
    assert provider.requests[0][1]["reasoning_effort"] == "high"
    assert provider.requests[2][1]["chat_template_kwargs"] == {"enable_thinking": False}


@pytest.mark.parametrize("model", ["nvidia/other", "nowhere/x", "gpt"])
async def test_a_request_cannot_leave_the_providers_that_the_operator_named(gateway, model):
    client = await gateway("openai/a", providers=["nvidia"])
    with pytest.raises(InvalidInput) as refusal:
        await chains(client, spending={"model": model})
    assert refusal.value.reason == "INVALID_INPUT"  # the caller's mistake, not the operator's


async def test_openais_variables_reach_no_other_provider(gateway, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "ours")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer ours\nX-Team: ours")
    provider.script("groq/a", answers(404))
    await (await gateway("groq/a,openai/b")).generate()
    other, openais = provider.headers
    assert (other["authorization"], "ours" in str(other)) == (f"Bearer {KEY}", False)
    assert openais["x-team"] == openais["openai-organization"] == "ours"


async def test_private_text_skips_free_models_unless_the_operator_opts_in(gateway, provider):
    chain = "openrouter/a:free,openrouter/openrouter/free,openai/b"
    await (await gateway(chain)).generate(private=True)
    await (await gateway(chain, IBID_SHARE_FILES_WITH_FREE_MODELS="true")).generate(private=True)
    assert provider.called == ["openai/b", "openrouter/a:free"]
    with pytest.raises(NoModel, match="IBID_SHARE_FILES_WITH_FREE_MODELS"):
        await (await gateway(providers=["openrouter"])).generate(private=True)


async def test_ibid_toml_adds_a_provider_and_changes_a_role(gateway, provider):
    toml = f"""
        providers.lab = {{ base_url = "{provider.url}/lab/v1", headers = {{ x-team = "blue" }} }}
        models."lab/coder" = {{ output_tokens = 300 }}
        roles.code.chain = ["lab/coder"]
    """
    client = await gateway(providers=["nvidia"], toml=toml, IBID_PROVIDERS__LAB__API_KEY="k")
    await client.generate(role="code")
    assert provider.called == ["lab/coder"] and provider.requests[0][1]["max_tokens"] == 300
    assert (provider.headers[0]["authorization"], provider.headers[0]["x-team"]) == (
        "Bearer k",
        "blue",
    )


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"IBID_MODEL": "gpt-6-luna"}, "provider/id"),
        ({"IBID_MODEL": "groq/x"}, "GROQ_API_KEY"),
        ({"GROQ_API_KEY": "“pasted”"}, "providers.groq.api_key"),
        ({"IBID_PROVIDER_PROXY": "proxy:3128"}, "socks5://"),
        ({"toml": "providers.lab.api_key = 'k'"}, "providers.lab.base_url"),
        ({"toml": "models.'openai/x'.contex = 9000"}, "contex"),
        ({"toml": "roles.legal.seconds = 5"}, "no role called legal"),
    ],
)
async def test_a_wrong_setting_is_named_at_start(gateway, settings, named):
    with pytest.raises(BadSetting, match=named):
        await gateway(**settings)


async def test_what_a_provider_lists_is_shown_but_never_filters_a_chain(gateway, provider):
    provider.script("openai/models", answers(200, {"data": [{"id": "listed"}]}))
    provider.script("groq/models", answers(500))
    client = await gateway("openai/unlisted,groq/b")
    routing = await client.call("GetRouting", GetRoutingRequest(list_offered=True))
    assert routing.providers[0].offered == ["listed"] and "500" in routing.providers[1].problem
    assert routing.chains[0].models == ["openai/unlisted", "groq/b"]


async def test_probes_say_what_to_fix_and_clear_what_was_mended(gateway, provider):
    provider.script("openai/a", answers(401, {"error": {"message": f"Incorrect API key {KEY}"}}))
    provider.script("groq/gone", answers(404))
    client = await gateway("openai/a,groq/gone,groq/b")
    key, gone, sound = (await client.call("ProbeModels", ProbeModelsRequest())).probes
    assert "OPENAI_API_KEY" in key.problem and KEY not in key.problem
    assert "retired" in gone.problem and not sound.problem
    await client.generate()
    await client.call("ProbeModels", ProbeModelsRequest())
    await client.generate()
    assert [attempt.model for attempt in await client.ledger()] == ["b", "a"]


@pytest.mark.parametrize(
    ("scheme", "variable"),
    [("http", "IBID_PROVIDER_PROXY"), ("socks5", "IBID_PROVIDERS__OPENAI__PROXY")],
)
async def test_calls_go_through_a_proxy(gateway, provider, scheme, variable):
    relayed = []

    async def pipe(reader, writer):
        while data := await reader.read(65536):
            relayed.append(data)
            writer.write(data)
        writer.close()

    async def relay(reader, writer):
        """Whatever it is asked for, it leads to the scripted provider."""
        for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)) if scheme == "socks5" else ():
            await reader.read(512)
            writer.write(reply)
        back, onward = await asyncio.open_connection("127.0.0.1", provider.url.rpartition(":")[2])
        await asyncio.gather(pipe(reader, onward), pipe(back, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as proxy:
        address = f"{scheme}://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        client = await gateway("openai/a", **{variable: address})
        assert await client.generate() == "Fine."
    assert b"Say something." in b"".join(relayed)
