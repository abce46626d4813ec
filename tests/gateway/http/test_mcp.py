"""MCP over HTTP and over standard input and output, through the SDK's own client."""

import asyncio
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.gateway.http.door import client, new_user, post, stalled
from tests.stack import OWNER_KEY, environment
from tests.testbed import TOPIC

BRIDGE = "The bridge opened in March 1932, after nine years of work."


@asynccontextmanager
async def agent_of(owner, key=OWNER_KEY, **options):
    headers = {"Authorization": f"Bearer {key}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(
            streamable_http_client(f"{owner.base_url}/mcp", http_client=http), **options
        ) as agent,
    ):
        yield agent


async def call(agent, tool, **arguments):
    result = await agent.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def research(agent, **arguments):
    run = await call(agent, "start_research", **arguments)
    while not run["finished"]:
        run = await call(agent, "get_research", run_id=run["run_id"])
    return await call(agent, "get_research", run_id=run["run_id"])


async def test_an_agent_starts_a_run_and_gets_its_report(owner, bed):
    async with agent_of(owner) as agent:
        run = await research(agent, question=TOPIC, depth="quick")
    assert run["state"] == "COMPLETE"
    assert "[1]" in run["report"]


async def test_a_slow_run_holds_up_no_call(owner, bed):
    await stalled(bed)
    async with agent_of(owner) as agent:
        run = (await call(agent, "start_research", question=TOPIC, depth="deep"))["run_id"]
        assert not (await call(agent, "get_research", run_id=run, wait_seconds=0))["finished"]
        assert (await call(agent, "cancel_research", run_id=run))["state"] == "CANCELLED"


async def test_a_claim_is_checked_against_a_text_or_the_web(owner, bed):
    async with agent_of(owner) as agent:
        right = await call(
            agent, "check_claim", claim="The bridge opened in 1932.", evidence=BRIDGE
        )
        wrong = await call(
            agent, "check_claim", claim="The bridge opened in 1923.", evidence=BRIDGE
        )
        found = await call(
            agent, "check_claim", claim="Ysolde Tarrabine founded the Quillon Press."
        )
    assert (right["verdict"], wrong["verdict"]) == ("SUPPORTED", "REJECTED")
    assert found["quotations"][0]["source"].startswith(bed.url)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_agents_of_two_users_at_once_each_see_their_own(owner, mode):
    workspace = (await post(owner, "/v1/workspaces", {"name": mode}))["id"]
    await post(owner, f"/v1/workspaces/{workspace}/documents", files={"files": ("a.txt", BRIDGE)})
    _, key = await new_user(owner)
    async with agent_of(owner, mode=mode) as ours, agent_of(owner, key, mode=mode) as theirs:
        by_id = {"workspace": workspace, "query": "bridge"}
        calls = [agent.call_tool("search_workspace", by_id) for agent in (ours, theirs) * 4]
        results = await asyncio.gather(*calls)
        (passage,) = (await call(ours, "search_workspace", workspace=mode, query="bridge"))[
            "result"
        ]
        assert (await call(theirs, "list_workspaces"))["result"] == []
    assert [result.is_error for result in results] == [False, True] * 4
    assert "no workspace" in results[1].content[0].text
    assert (passage["text"], passage["source"]) == (BRIDGE, "a.txt")


async def test_strangers_and_other_sites_are_refused(owner):
    async with client(owner.base_url, "wrong") as stranger:
        assert (await stranger.post("/mcp", json={})).status_code == 401
    reply = await owner.post("/mcp", json={}, headers={"Origin": "https://other.example"})
    assert reply.status_code == 403


async def test_the_command_serves_the_same_tools(bed, tmp_path):
    command = str(Path(sys.executable).with_name("ibid"))
    variables = environment(tmp_path, **bed.one_model())
    server = StdioServerParameters(command=command, args=["mcp"], env=variables, cwd=tmp_path)
    async with Client(server) as agent:
        assert (await research(agent, question=TOPIC, depth="quick"))["state"] == "COMPLETE"
