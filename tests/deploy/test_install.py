"""`helm install` against a real API server, in a namespace that enforces `restricted`."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.deploy.chart import CHART, EVERYTHING, PARTS, helm, part_of
from tests.deploy.kubernetes import running_kubernetes, until
from tests.deploy.programs import output, program

NAMESPACE = "research"
_GROUPS = {
    "jobs": "apis/batch/v1",
    "deployments": "apis/apps/v1",
    "horizontalpodautoscalers": "apis/autoscaling/v2",
    "poddisruptionbudgets": "apis/policy/v1",
    "networkpolicies": "apis/networking.k8s.io/v1",
    "ingresses": "apis/networking.k8s.io/v1",
}


class Cluster:
    def __init__(self, api, folder):
        self._api, self._folder = api, folder
        labels = {
            f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")
        }
        namespace = {"metadata": {"name": NAMESPACE, "labels": labels}}
        api.post("/api/v1/namespaces", json=namespace).raise_for_status()
        account = {"metadata": {"name": "default"}}
        api.post(self._path("serviceaccounts"), json=account).raise_for_status()

    def stored(self, kind):
        items = self._api.get(self._path(kind)).raise_for_status().json()["items"]
        return {part_of(item["metadata"]["labels"]): item for item in items}

    def try_pod(self, template):
        """Pod Security judges pods, and with no controller running nobody else makes one."""
        pod = template | {"metadata": template["metadata"] | {"generateName": "trial-"}}
        return self._api.post(self._path("pods"), params={"dryRun": "All"}, json=pod)

    def release(self, values):
        """Installs or upgrades. Returns the migration job, and the deployments of that time."""
        home = {"KUBECONFIG": str(self._folder / "kubeconfig"), "HOME": str(self._folder)}
        command = ("upgrade", "--install", "ibid", CHART, f"--namespace={NAMESPACE}")
        with ThreadPoolExecutor() as thread:
            helming = thread.submit(helm, *command, values=values, **home)
            until(lambda: helming.done() or self.stored("jobs"))
            assert not helming.done(), helming.result().stderr
            job, deployments = self.stored("jobs")["migrate"], self.stored("deployments")
            self._complete(job)
            done = helming.result()
        assert "STATUS: deployed" in output(done)
        assert "Warning" not in done.stderr
        return job, deployments

    def _complete(self, job):
        """As the job controller would."""
        now = job["metadata"]["creationTimestamp"]
        met = [{"type": kind, "status": "True"} for kind in ("SuccessCriteriaMet", "Complete")]
        status = {"startTime": now, "completionTime": now, "succeeded": 1, "conditions": met}
        path = f"{self._path('jobs')}/{job['metadata']['name']}/status"
        self._api.put(path, json=job | {"status": status}).raise_for_status()

    def _path(self, kind):
        return f"/{_GROUPS.get(kind, 'api/v1')}/namespaces/{NAMESPACE}/{kind}"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    program("helm")
    folder = tmp_path_factory.mktemp("kubernetes")
    with running_kubernetes(folder) as api:
        yield Cluster(api, folder)


@pytest.fixture(scope="module")
def migration(cluster):
    job, deployments = cluster.release(EVERYTHING)
    assert deployments == {}, "the tables are made first"
    return job


def test_every_part_gets_its_objects(cluster, migration):
    for kind in ("deployments", "services", "poddisruptionbudgets", "networkpolicies"):
        assert cluster.stored(kind).keys() == PARTS, kind
    assert cluster.stored("horizontalpodautoscalers").keys() == PARTS - {"accounts"}
    assert cluster.stored("ingresses").keys() == {"http", "grpc"}


def test_the_restricted_profile_admits_every_pod(cluster, migration):
    for workload in [migration, *cluster.stored("deployments").values()]:
        answer = cluster.try_pod(workload["spec"]["template"])
        assert answer.status_code == 201, answer.text


def test_that_profile_is_really_enforced(cluster, migration):
    template = cluster.stored("deployments")["gateway"]["spec"]["template"]
    del template["spec"]["securityContext"]
    answer = cluster.try_pod(template)
    assert (answer.status_code, "violates PodSecurity" in answer.text) == (403, True)


def test_an_upgrade_migrates_first_and_a_new_config_replaces_every_pod(cluster, migration):
    def templates(deployments):
        return {part: deployment["spec"]["template"] for part, deployment in deployments.items()}

    before = templates(cluster.stored("deployments"))
    _, while_migrating = cluster.release(EVERYTHING | {"config": "retention_days = 30"})
    after = templates(cluster.stored("deployments"))
    assert templates(while_migrating) == before
    assert all(after[part] != before[part] for part in PARTS)
