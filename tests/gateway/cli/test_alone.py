"""Commands with no server running."""

import asyncio
import json
import signal
import socket
import subprocess
import sys

import pytest

from tests.gateway.cli.shell import ARTICLES, Shell, ended, read_until
from tests.stack import NOWHERE
from tests.testbed import TOPIC

SALMON = "How many salmon returned to the River Orlen each year?"


async def test_a_folder_is_answered_from_with_no_key_and_every_file_has_a_status(shell):
    folder = shell.folder / "notes"
    folder.mkdir()
    (folder / "fish.txt").write_bytes((ARTICLES / "veldra-fisheries.txt").read_bytes())
    (folder / "junk.bin").write_bytes(bytes(range(256)))
    (folder / "gone.txt").symlink_to("nowhere")
    done = await shell.run("ask", SALMON, "--no-web", "--file", "notes", "--format", "json")
    report = json.loads(done.out)["report"]
    assert any("24,000 salmon" in claim["text"] for claim in report["claims"])
    assert [source["file_name"] for source in report["sources"]] == ["notes/fish.txt"]
    for status in ("✓ notes/fish.txt", "✗ notes/junk.bin", "✗ notes/gone.txt"):
        assert status in done.err
    assert "\x1b" not in done.err


async def test_commands_at_once_share_one_host_and_a_server_waits_its_turn(tmp_path, bed):
    shell = Shell(tmp_path, **bed.one_model())
    async with shell.on_terminal("ask", TOPIC, "--depth=deep", "--review-plan") as holder:
        await holder.shows("goes on by itself")
        async with (
            shell.on_terminal("ask", TOPIC, "--depth=deep", "--review-plan") as guest,
            shell.started("serve", "--port=0", "--grpc-port=0") as server,
        ):
            await guest.shows("goes on by itself")
            await read_until(server.stderr, f"process {holder.process.pid}")
            holder.type("\n")
            await holder.shows("Another ibid command is using")
            guest.type("\n")
            assert await asyncio.gather(holder.process.wait(), guest.process.wait()) == [0, 0]
            await read_until(server.stdout, "Sign in")
            listed = await shell.run("runs", "list")
            assert [row[2] for row in listed.rows()] == ["complete", "complete"]
            server.send_signal(signal.SIGTERM)
            assert (await ended(server)).code == 0
    assert not (shell.home / "host.json").exists()


async def test_a_run_whose_command_was_killed_is_not_resumed_unasked(tmp_path, bed):
    shell = Shell(tmp_path, **bed.one_model())
    async with shell.on_terminal("ask", TOPIC, "--depth=deep", "--review-plan") as killed:
        await killed.shows("goes on by itself")
        ((run, *_),) = (await shell.run("runs")).rows()
    done = await shell.run("runs", "watch", run)
    assert done.code == 1
    assert "`ibid serve` resumes it" in done.err


@pytest.mark.parametrize(
    ("arguments", "variables", "said"),
    [
        (["ask", " "], {}, "The question is empty"),
        (["ask", "Why?", "--file", "absent.pdf"], {}, "absent.pdf cannot be read"),
        (["ask", "Why?", "-o", "no/such/folder.md"], {}, "folder.md cannot be written"),
        (["ask", "Why?", "-o", "report.xlsx"], {}, "does not write .xlsx"),
        (["ask", "Why?", "--review-plan"], {}, "A review needs a terminal"),
        (["ask", "Why?"], {"IBID_MODLE": "x"}, "no setting called IBID_MODLE"),
        (["ask", "Why?", "--server", "ibid.invalid:1"], {}, "Set IBID_API_KEY"),
        (["serve", "--only", "retreival"], {}, "Choose among"),
        (["runs", "delete", "some-run"], {}, "add --yes"),
    ],
)
async def test_bad_input_is_refused_before_anything_starts(shell, arguments, variables, said):
    done = await shell.run(*arguments, **variables)
    assert (done.code, done.out) == (2, "")
    assert said in done.err
    assert not shell.home.exists()


@pytest.mark.parametrize(("taken", "free"), [("--port", "--grpc-port"), ("--grpc-port", "--port")])
async def test_a_port_in_use_names_the_flag_that_changes_it(shell, taken, free):
    with socket.create_server(("127.0.0.1", 0)) as other:
        done = await shell.run("serve", f"{taken}={other.getsockname()[1]}", f"{free}=0")
    assert done.code == 2
    assert f"with {taken}" in done.err


async def test_a_failed_download_is_a_warning_and_the_command_goes_on(shell):
    nowhere = {
        "XDG_CACHE_HOME": str(shell.folder / "cache"),
        "HF_HOME": str(shell.folder / "hub"),
        "HF_ENDPOINT": NOWHERE,
    }
    done = await shell.run("workspaces", "add", "fish", ARTICLES / "veldra-jobs.txt", **nowhere)
    assert done.code == 0
    assert "could not be fetched" in done.err


async def test_migrate_makes_the_tables(shell):
    assert (await shell.run("migrate")).code == 0
    assert (shell.home / "library.db").stat().st_size


async def test_the_shell_can_complete_commands(shell):
    asked = {"_IBID_COMPLETE": "complete_bash", "COMP_WORDS": "ibid runs w", "COMP_CWORD": "2"}
    assert (await shell.run(**asked)).out.split() == ["watch"]


@pytest.mark.parametrize(
    ("statement", "heavy"),
    [
        ("import ibid_gateway.cli", {"grpc", "google.protobuf", "pydantic", "numpy"}),
        ("from ibid import Client", {"pydantic", "sqlalchemy", "numpy", "ibid_services"}),
    ],
)
def test_what_must_start_quickly_imports_nothing_heavy(statement, heavy):
    program = f"{statement}; import sys; print(*sys.modules)"
    assert not heavy & set(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )
