"""Commands beside `ibid serve`."""

import asyncio
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from mcp import Client as McpClient
from mcp import StdioServerParameters

from ibid import AsyncClient
from ibid.v1.research_pb2 import ListRunsRequest
from ibid.v1.run_pb2 import Run
from tests.gateway.cli.shell import ARTICLES, COMMAND, Shell, ended, read_until
from tests.stack import OWNER_KEY
from tests.testbed import TOPIC

STALL = [{"fault": "stall", "seconds": 60}]


@pytest.fixture(scope="module")
def shell(testbed, tmp_path_factory):
    variables = testbed.one_model() | {"IBID_REQUESTS_PER_ADDRESS": "1000"}
    return Shell(tmp_path_factory.mktemp("served"), **variables)


@pytest.fixture(scope="module", autouse=True)
async def server(shell):
    async with shell.serving() as server:
        yield server


@pytest.fixture
async def client(server):
    async with AsyncClient(server.grpc, OWNER_KEY) as client:
        yield client


def run_id(text):
    return re.search(r"\b[Rr]un ([\w-]{8,})", text)[1]


async def test_the_printed_link_signs_the_owner_in_and_the_key_is_not_printed(server):
    async with httpx.AsyncClient(trust_env=False) as http:
        session = await http.post(f"{server.url}/v1/sessions", json={"link_token": server.token})
    assert session.json()["user"]["id"] == "owner"
    assert OWNER_KEY not in server.banner


async def test_a_second_server_on_the_data_folder_names_the_first(shell, server):
    done = await shell.run("serve", "--port=0", "--grpc-port=0")
    assert done.code == 1
    assert f"Process {server.process.pid} already serves" in done.err


async def test_a_pipe_gets_the_report_alone_and_the_run_can_be_exported_and_erased(shell, client):
    done = await shell.run("ask", TOPIC, "--depth=deep", "--words=300")
    run = await client.run(run_id(done.err))
    assert (done.code, done.out.strip()) == (0, run.report.markdown.strip())
    await shell.run("runs", "export", run.id, "-o", "report.docx")
    assert (shell.folder / "report.docx").read_bytes().startswith(b"PK")
    await shell.run("runs", "delete", run.id, "--yes")
    assert (await shell.run("runs", "show", run.id)).code == 2


async def test_finding_nothing_has_an_exit_code_of_its_own(shell):
    assert (await shell.run("ask", "Zorblaxian quenthrax flimwidget?", "--depth=deep")).code == 4


@pytest.mark.parametrize(
    ("arguments", "variables", "said"),
    [
        (["why " * 3000], {}, "8,000"),
        (["Why?", "--words", "9" * 12], {}, "9" * 12),
        (["Why?"], {"IBID_API_KEY": "a-key-that-nobody-made"}, "not valid"),
        (["Why?", "--workspace", "absent"], {}, "no workspace called"),
    ],
)
async def test_what_the_server_refuses_is_explained(shell, arguments, variables, said):
    done = await shell.run("ask", *arguments, **variables)
    assert done.code == 2
    assert said in done.err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
async def test_stopping_ask_cancels_its_run(shell, client, bed, stop):
    await bed.control(rules=STALL)
    async with shell.started("ask", TOPIC, "--depth=deep", "--no-cache") as process:
        await read_until(process.stderr, "%")
        process.send_signal(stop)
        done = await ended(process)
    assert done.code == -stop
    assert (await client.run(run_id(done.err))).state == Run.CANCELLED


async def test_stopping_watch_says_that_the_run_goes_on(shell, client, bed):
    await bed.control(rules=STALL)
    run = await client.start(TOPIC, depth="deep", no_cache=True)
    async with shell.started("runs", "watch", run.id) as process:
        await read_until(process.stderr, "%")
        process.send_signal(signal.SIGINT)
        assert f"ibid runs cancel {run.id}" in (await ended(process)).err
    assert (await client.run(run.id)).state == Run.RUNNING
    await shell.run("runs", "cancel", run.id)
    assert (await client.run(run.id)).state == Run.CANCELLED


async def test_on_a_terminal_reviews_are_asked_and_the_echo_comes_back(shell, client, bed):
    arguments = ("ask", TOPIC, "--depth=deep", "--words=300", "--review-plan", "--review-gaps")
    async with shell.on_terminal(*arguments) as terminal:
        await terminal.shows("goes on by itself")
        assert not terminal.echoes
        terminal.type("\n")
        await terminal.shows("aps")
        terminal.type("stop\n")
        await terminal.process.wait()
        assert terminal.echoes
        assert (await client.run(run_id(terminal.written))).report.claims


async def test_control_characters_in_a_file_never_reach_the_terminal(shell, bed):
    name, refused = "bridge.txt", "other\x1b]0;title\x07.txt"
    (shell.folder / refused).write_text("A name can hold them too.")
    (shell.folder / name).write_text("The Orlen bridge \u009b31m opened in 1932 to heavy traffic.")
    arguments = ("ask", "When did the Orlen bridge \x1b]0;x\x07 open?", "--no-web", "--file", name)
    async with shell.on_terminal(*arguments, "--file", refused, "--verbose") as terminal:
        await terminal.process.wait()
        assert "1932" in terminal.written
        assert not re.search("\x1b]|\x07|\u009b", terminal.written)


async def test_a_workspace_is_filled_searched_and_erased(shell):
    (shell.folder / "empty.txt").touch()
    added = await shell.run("workspaces", "add", "v", ARTICLES / "veldra-birds.txt", "empty.txt")
    assert (added.code, "1 of 2 files" in added.err) == (3, True)
    assert "veldra-birds.txt" in (await shell.run("workspaces", "search", "v", "birds")).out
    await shell.run("workspaces", "remove", "v", "veldra-birds.txt")
    assert "veldra-birds.txt" not in (await shell.run("workspaces", "show", "v")).out
    await shell.run("workspaces", "delete", "v", "--yes")
    assert (await shell.run("workspaces", "list")).out == ""


async def test_a_users_key_works_until_it_is_revoked(shell, server):
    await shell.run("users", "add", "ada@example.org", stdin=b"a long enough password\n")
    async with httpx.AsyncClient(trust_env=False) as http:
        proof = {"email": "ada@example.org", "password": "a long enough password"}
        assert (await http.post(f"{server.url}/v1/sessions", json=proof)).is_success
    key = (await shell.run("keys", "create", "ci", "--user", "ada@example.org")).out.strip()
    as_ada = {"IBID_SERVER": server.grpc, "IBID_API_KEY": key}
    ((key_id, name, *_),) = (await shell.run("keys", "list", **as_ada)).rows()
    assert name == "ci"
    await shell.run("keys", "revoke", key_id)
    assert (await shell.run("runs", "list", **as_ada)).code == 2
    await shell.run("users", "delete", "ada@example.org", "--yes")
    assert (await shell.run("users", "list")).out == ""


@pytest.mark.parametrize(("salmon", "code"), [("24,000", 0), ("91,000", 5)])
async def test_check_fails_a_report_that_its_source_contradicts(shell, bed, salmon, code):
    sentence = f"About {salmon} salmon returned to the River Orlen each year before the estuary"
    page = f"{bed.url}/web/veldra-fisheries"
    (shell.folder / "draft.md").write_text(f"{sentence} was closed [1].\n\n[1]: {page}\n")
    done = await shell.run("check", "draft.md")
    assert done.code == code
    assert "24,000 salmon" in done.out


async def test_models_shows_the_routing(shell):
    assert ["planning", "openai/sim"] in (await shell.run("models")).rows()


async def test_doctor_names_a_key_that_is_refused(shell, bed):
    await bed.control(rules=[{"fault": "status", "status": 401}])
    done = await shell.run("doctor", IBID_HOME=str(shell.folder / "doctor"))
    assert done.code == 1
    assert re.search("✗ .*openai", done.out)
    assert re.search("✓ .*searxng", done.out)
    assert (await bed.stats())["searches"]["count"]  # the back end was tried, not just listed


async def test_mcp_speaks_on_standard_streams(shell):
    command, *arguments = (*COMMAND, "mcp")
    process = StdioServerParameters(command=command, args=arguments, env=shell.variables)
    async with McpClient(process) as agent:
        assert (await agent.list_tools()).tools


async def test_mcp_stops_on_a_signal_while_its_input_is_open(shell):
    async with shell.started("mcp", stdin=subprocess.PIPE) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        await read_until(process.stdout, "jsonrpc")
        process.terminate()
        assert await process.wait() == -signal.SIGTERM


async def test_ctrl_c_in_the_blocking_client_cancels_its_run(shell, client, bed):
    # Under a shell's background job, a child would inherit SIGINT as ignored.
    program = "import ibid, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    program += f"ibid.Client().ask({TOPIC!r}, review_plan=True, label='blocked')"
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", program, cwd=shell.folder, env=shell.variables
    )
    while not (runs := (await client.research.ListRuns(ListRunsRequest(label="blocked"))).runs):
        assert process.returncode is None
        await asyncio.sleep(0.05)
    process.send_signal(signal.SIGINT)
    await process.wait()
    assert (await client.run(runs[0].id)).state == Run.CANCELLED


def test_the_python_examples_run(shell):
    def example(name, *arguments):
        command = [sys.executable, Path(__file__).parents[3] / "examples" / name, *arguments]
        return subprocess.check_output(command, cwd=shell.folder, env=shell.variables, text=True)

    (shell.folder / "docs").mkdir()
    (shell.folder / "docs/how.md").write_text(
        "Ibid checks a sentence against the passage it cites."
    )
    assert "how.md" in example("report.py")
    assert "SUPPORTED" in example("streaming.py", TOPIC)
