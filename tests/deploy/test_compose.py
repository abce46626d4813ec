"""What Compose makes of docker-compose.yml. No container is started."""

import json
import re

import pytest

from ibid.rpc.contract import describe
from ibid.services import SERVICES
from ibid.settings import Settings, load_settings
from ibid.settings.client import ClientSettings
from ibid.settings.loading import variable_for
from ibid.settings.providers import ProviderSettings
from ibid.settings.search import SearchSettings
from tests.deploy.chart import PARTS, PUBLIC, WITH_TABLES
from tests.deploy.programs import ROOT, output, run

SECRETS = {
    name: f"{name.lower()}-for-tests"
    for name in ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "IBID_SERVICE_TOKEN", "IBID_OWNER_KEY")
}


def compose(folder, variables):
    dotenv = folder / ".env"
    dotenv.write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    return run("docker-compose", f"--env-file={dotenv}", "config", "--format=json")


@pytest.fixture(scope="module")
def containers(tmp_path_factory):
    done = compose(tmp_path_factory.mktemp("compose"), SECRETS | {"IBID_MODEL": "ollama/qwen3"})
    return {name.replace("-", "_"): it for name, it in json.loads(output(done))["services"].items()}


def given(containers, variable):
    return {part for part in PARTS if variable in containers[part]["environment"]}


def keys_of(group):
    return [variable_for(field) for field in group.model_fields if field.endswith("_api_key")]


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(tmp_path, secret):
    done = compose(tmp_path, SECRETS | {secret: ""})
    assert done.returncode != 0
    assert secret in done.stderr


def test_only_the_gateway_and_public_grpc_are_published_and_on_loopback(containers):
    published = {
        (name, port["host_ip"], port["published"])
        for name, container in containers.items()
        for port in container.get("ports", [])
    }
    assert published == {("gateway", "127.0.0.1", "8000"), ("grpc", "127.0.0.1", "50051")}


def test_nothing_starts_before_what_it_needs_is_healthy(containers):
    for container in containers.values():
        for name, needed in container.get("depends_on", {}).items():
            if name == "migrate":
                assert needed["condition"] == "service_completed_successfully"
            else:
                assert needed["condition"] == "service_healthy"
                assert containers[name.replace("-", "_")]["healthcheck"]["test"]
    assert {name.replace("-", "_") for name in containers["gateway"]["depends_on"]} == set(SERVICES)
    assert all({"migrate", "redis"} <= containers[name]["depends_on"].keys() for name in SERVICES)
    assert "postgres" in containers["migrate"]["depends_on"]


def test_each_part_has_a_container_and_settings_that_find_the_others(containers, tmp_path):
    for part in PARTS:
        assert containers[part]["command"][:2] == ["serve", f"--only={part}"]
        settings = load_settings(containers[part]["environment"], tmp_path)
        assert settings.peers == {name: f"{name.replace('_', '-')}:50051" for name in SERVICES}
        assert settings.model == (["ollama/qwen3"] if part == "model_gateway" else [])


def test_a_secret_goes_only_to_the_parts_that_use_it(containers):
    assert all(given(containers, key) == {"model_gateway"} for key in keys_of(ProviderSettings))
    assert all(given(containers, key) == {"retrieval"} for key in keys_of(SearchSettings))
    assert given(containers, "IBID_OWNER_KEY") == {"accounts"}
    assert given(containers, "IBID_DATABASE_URL") == WITH_TABLES


def test_no_setting_in_dotenv_is_dropped_in_silence(containers):
    """docs/deployment.md names the exceptions."""
    tables = {"peers", "providers", "models", "roles"}
    files = {"tls_certificate", "tls_key", "tls_ca"}
    fields = Settings.model_fields.keys() - ClientSettings.model_fields.keys() - tables - files
    assert [name for name in map(variable_for, fields) if not given(containers, name)] == []


def test_the_router_knows_each_public_service():
    routes = re.findall(r"~\^/(ibid\S+)/ +(\S+);", (ROOT / "deploy/grpc-router.conf").read_text())
    assert dict(routes) == {
        re.escape(describe(name).full_name): f"{name.replace('_', '-')}:50051" for name in PUBLIC
    }
