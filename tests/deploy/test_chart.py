"""What the chart renders agrees with the code that it deploys."""

import re
import tomllib

import pytest
import yaml

from ibid.rpc.contract import describe
from ibid.services import SERVICES
from ibid.settings import load_settings
from tests.deploy.chart import (
    CHART,
    CONTROLLER,
    EVERYTHING,
    LEAST,
    PARTS,
    PUBLIC,
    WITH_TABLES,
    container_of,
    helm,
    part_of,
    render,
    variables_of,
)
from tests.deploy.programs import ROOT, output


@pytest.fixture(scope="module")
def objects():
    return render(EVERYTHING)


def peers_of(deployment):
    given = variables_of(deployment)
    return {name for name in SERVICES if f"IBID_PEERS__{name.upper()}" in given}


def source_of(folder):
    return "\n".join(path.read_text() for path in (ROOT / folder).rglob("*.py"))


def called_in(source):
    return set(re.findall(r"peers\.(\w+)", source)) & SERVICES.keys()


def parts_in(rules, side):
    peers = [peer for rule in rules or [] for peer in rule.get(side, [])]
    return {part_of(peer["podSelector"]["matchLabels"]) for peer in peers if "podSelector" in peer}


@pytest.mark.parametrize("values", [LEAST, EVERYTHING], ids=["least", "everything"])
def test_helm_finds_no_fault(values):
    assert "0 chart(s) failed" in output(helm("lint", "--strict", CHART, values=values))


def test_the_chart_names_the_version_of_the_package():
    chart = yaml.safe_load((ROOT / CHART / "Chart.yaml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert chart["appVersion"] == project["version"]


@pytest.mark.parametrize("service", SERVICES)
def test_a_service_is_given_the_peers_that_its_code_calls(objects, service):
    source = source_of(f"services/ibid_services/{service}")
    needed = called_in(source)
    if service in PUBLIC - {"accounts"}:
        needed.add("accounts")
    # Which of the writing library's calls a service reaches shows only when it runs.
    perhaps = called_in(source_of("libs/ibid/writing")) if "ibid.writing" in source else set()
    assert needed <= peers_of(objects["Deployment"][service]) <= needed | perhaps


def test_the_policies_allow_the_calls_between_parts_and_no_others(objects):
    calls = {part: peers_of(deployment) for part, deployment in objects["Deployment"].items()}
    for part in PARTS:
        policy = objects["NetworkPolicy"][part]["spec"]
        assert parts_in(policy["egress"], "to") == calls[part]
        assert parts_in(policy["ingress"], "from") == {p for p in PARTS if part in calls[p]}


def test_only_the_doors_let_clients_in_and_only_fetchers_reach_out(objects):
    policies = {part: objects["NetworkPolicy"][part]["spec"] for part in PARTS}
    doors = {p for p in PARTS if any(CONTROLLER in rule["from"] for rule in policies[p]["ingress"])}
    assert doors == {"gateway", *PUBLIC}
    fetchers = {part for part in PARTS if {} in policies[part]["egress"]}
    assert fetchers == {"model_gateway", "retrieval", "orchestrator", "accounts"}


def test_by_default_no_other_pod_may_come_in():
    for policy in render(LEAST)["NetworkPolicy"].values():
        assert "Ingress" in policy["spec"]["policyTypes"]
        for rule in policy["spec"].get("ingress") or []:
            assert [list(peer) for peer in rule["from"]] == [["podSelector"]]


def test_a_secret_goes_only_to_the_parts_that_use_it(objects):
    holders = {}
    for part, deployment in objects["Deployment"].items():
        whole = [source["secretRef"]["name"] for source in container_of(deployment)["envFrom"]]
        single = [name for name, value in variables_of(deployment).items() if value is None]
        for secret in whole + single:
            holders.setdefault(secret, set()).add(part)
    assert holders == {
        "model-keys": {"model_gateway"},
        "search-keys": {"retrieval"},
        "collector": PARTS,
        "IBID_OWNER_KEY": {"accounts"},
        "IBID_DATABASE_URL": WITH_TABLES,
        "IBID_REDIS_URL": PARTS,
        "IBID_SERVICE_TOKEN": PARTS,
    }


def test_grpc_services_are_headless(objects):
    services = objects["Service"]
    assert {p for p in PARTS if services[p]["spec"].get("clusterIP") == "None"} == set(SERVICES)


def test_replicas_are_set_by_the_deployment_or_by_an_autoscaler_but_never_both(objects):
    fixed = {part for part in PARTS if "replicas" in objects["Deployment"][part]["spec"]}
    assert fixed == {"accounts"}
    assert objects["HorizontalPodAutoscaler"].keys() == PARTS - fixed


def test_the_grpc_ingress_routes_each_public_service_by_its_name(objects):
    (rule,) = objects["Ingress"]["grpc"]["spec"]["rules"]
    routes = {path["path"]: path["backend"]["service"]["name"] for path in rule["http"]["paths"]}
    assert {path: to for path, to in routes.items() if path.startswith("/ibid.")} == {
        f"/{describe(name).full_name}/": objects["Service"][name]["metadata"]["name"]
        for name in PUBLIC
    }
    annotated = {part for part in PARTS if objects["Service"][part]["metadata"].get("annotations")}
    assert annotated == PUBLIC


def test_settings_arrive_as_they_were_written(tmp_path):
    shared = {"IBID_QUEUE_LIMIT": 2_000_000, "IBID_SEMANTIC_CACHE": True, "IBID_PRIVACY": "a: 'b'"}
    own = {"IBID_SEMANTIC_CACHE": False, "IBID_SEARCH": ["arxiv", "wikipedia"]}
    objects = render(
        EVERYTHING | {"defaults": {"env": shared}, "services": {"gateway": {"env": own}}}
    )
    (tmp_path / "ibid.toml").write_text(objects["ConfigMap"]["config"]["data"]["ibid.toml"])
    gateway, other = (
        load_settings(variables_of(objects["Deployment"][part]), tmp_path)
        for part in ("gateway", "library")
    )
    assert (gateway.queue_limit, gateway.privacy) == (2_000_000, "a: 'b'")
    assert gateway.terms == '  Be kind: "{{ always }}".\n'
    assert (gateway.semantic_cache, gateway.search) == (False, ["arxiv", "wikipedia"])
    assert (other.semantic_cache, other.search) == (True, [])
    assert list(map(str, gateway.trusted_proxies)) == EVERYTHING["ingress"]["trustedProxies"]


def test_greedy_files_reach_their_own_limit_before_the_pods(objects, tmp_path):
    deployment = objects["Deployment"]["file_parse"]
    settings = load_settings(variables_of(deployment), tmp_path)
    limit = container_of(deployment)["resources"]["limits"]["memory"]
    workers = settings.file_workers * settings.file_memory_megabytes
    assert workers < int(limit.removesuffix("Gi")) * 1024


HOST = {"host": "ibid.example.com"}


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"image": {}}, "image.repository"),
        ({"services": {"fact-check": {}}}, "fact-check"),
        ({"defaults": {"replicas": {"min": 0}}}, "min"),
        ({"defaults": {"env": {"OPENAI_API_KEY": "sk-1"}}}, "OPENAI_API_KEY is a secret"),
        ({"ingress": {"http": HOST, "trustedProxies": ["10.0.0.0/8"]}}, "networkPolicy.clients"),
        ({"ingress": {"http": HOST}, "networkPolicy": {"enabled": False}}, "trustedProxies"),
        ({"ingress": {"grpc": HOST}, "networkPolicy": {"enabled": False}}, "tlsSecret"),
    ],
)
def test_values_that_cannot_work_are_refused_by_name(values, named):
    done = helm("template", "ibid", CHART, values=LEAST | values)
    assert done.returncode != 0
    assert named in done.stderr
