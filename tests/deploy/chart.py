"""The Helm chart, and what it renders."""

import json

import yaml

from ibid.rpc.contract import describe, exposure
from ibid.services import SERVICES
from tests.deploy.programs import ROOT, output, run

CHART = "deploy/helm/ibid"
PARTS = {"gateway", *SERVICES}
PUBLIC = {name for name in SERVICES if any(exposure(m).access for m in describe(name).methods)}
WITH_TABLES = {path.parent.name for path in ROOT.glob("services/ibid_services/*/migrations")}

LEAST = {"image": {"repository": "ibid"}}
CONTROLLER = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "ingress"}}}
EVERYTHING = {
    "image": {"repository": "ibid", "tag": "1.0", "pullSecrets": ["pull"]},
    "secrets": {"models": "model-keys", "search": "search-keys", "telemetry": "collector"},
    "config": 'retention_days = 90\nterms = """\n  Be kind: "{{ always }}".\n"""\n',
    "defaults": {
        "podAnnotations": {"team": "research"},
        "nodeSelector": {"pool": "general"},
        "tolerations": [{"key": "spot", "operator": "Exists"}],
    },
    "services": {"accounts": {"replicas": {"min": 1, "max": 1}}},
    "ingress": {
        "className": "nginx",
        "trustedProxies": ["10.0.0.0/8", "192.168.0.0/16"],
        "http": {"host": "ibid.example.com", "tlsSecret": "certificate"},
        "grpc": {
            "host": "grpc.example.com",
            "tlsSecret": "certificate",
            "serviceAnnotations": {"scheme": "h2c"},
        },
    },
    "networkPolicy": {"clients": [CONTROLLER]},
}


def helm(*arguments, values, **variables):
    return run("helm", *arguments, "--values=-", stdin=json.dumps(values), **variables)


def render(values):
    """The objects by kind, then by the part that they are for."""
    kinds = {}
    for found in yaml.safe_load_all(output(helm("template", "ibid", CHART, values=values))):
        kinds.setdefault(found["kind"], {})[part_of(found["metadata"]["labels"])] = found
    return kinds


def part_of(labels):
    return labels["app.kubernetes.io/component"].replace("-", "_")


def container_of(workload):
    (container,) = workload["spec"]["template"]["spec"]["containers"]
    return container


def variables_of(workload):
    """A variable that comes from a Secret has the value None."""
    return {entry["name"]: entry.get("value") for entry in container_of(workload)["env"]}
