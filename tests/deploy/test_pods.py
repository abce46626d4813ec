"""The commands and variables that the chart renders make a working Ibid."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from ibid.v1.run_pb2 import Run
from tests.deploy.chart import PARTS
from tests.deploy.pods import running_release
from tests.deploy.programs import ROOT
from tests.gateway.cli.shell import Shell
from tests.stack import free_port
from tests.testbed import TOPIC, running_testbed

ARTICLE = min(Path(ROOT, "tests/testbed/articles").glob("veldra-*"))


@pytest.fixture(scope="module")
async def bed():
    async with running_testbed() as bed:
        yield bed


@pytest.fixture(scope="module")
async def release(tmp_path_factory, bed):
    folder = tmp_path_factory.mktemp("pods")
    async with running_release(folder, bed, config="open_registration = true") as release:
        yield release


async def test_every_pod_is_alive_and_the_gateway_finds_all_it_needs(release):
    assert release.pods.keys() == PARTS
    assert all([await pod.passes("livenessProbe") for pod in release.pods.values()])
    async with release.http() as http:
        assert (await http.get("/readyz")).json() == {"status": "ready"}


async def test_a_question_and_a_file_become_a_checked_report(release, bed):
    async with release.client() as client:
        run = await client.ask(TOPIC, files=[ARTICLE], depth="deep", words=400)
    assert run.state == Run.COMPLETE, run.report.gaps
    assert any(claim.verdict == claim.SUPPORTED for claim in run.report.claims)
    assert any(source.url for source in run.report.sources)
    assert ARTICLE.name in {source.file_name for source in run.report.sources}
    assert (await bed.stats())["total"]["calls"] > 0

    async with release.http() as http:
        events = await http.get(f"/v1/runs/{run.id}/events")
        export = await http.get(f"/v1/runs/{run.id}/export", params={"format": "pdf"})
    assert re.findall(r"^event: (\w+)", events.text, re.M)[-1] == "finished"
    assert export.content.startswith(b"%PDF")
    assert not list(release.pods["gateway"].folder.parent.rglob("*.db")), "pods hold no data"
    assert not [part for part, pod in release.pods.items() if "IBID_PEERS" in pod.log]


async def test_the_command_in_the_charts_notes_gives_the_owners_sign_in_link(release, tmp_path):
    accounts = release.pods["accounts"].address
    link = await Shell(tmp_path).run("users", "link", "--server", accounts)
    token = link.out.strip().partition("#sign-in=")[2]
    async with release.http() as http:
        del http.headers["Authorization"]
        session = (await http.post("/v1/sessions", json={"link_token": token})).json()
        me = await http.get("/v1/me", headers={"Authorization": f"Bearer {session['token']}"})
    assert me.json()["id"] == "owner"


async def test_the_mounted_config_is_read(release):
    person = {"email": "ada@example.com", "password": "a long enough password"}
    async with release.http() as http:
        del http.headers["Authorization"]
        answer = await http.post("/v1/registrations", json=person)
    assert answer.is_success, answer.text


def test_the_probe_that_compose_uses_tells_a_ready_service_from_an_absent_one(release):
    def status(address):
        command = [sys.executable, ROOT / "deploy/probe.py", address]
        return subprocess.run(command, capture_output=True).returncode

    assert (status(release.pods["library"].address), status(f"127.0.0.1:{free_port()}")) == (0, 1)
