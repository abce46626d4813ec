"""A real etcd and kube-apiserver on loopback. They validate and store objects, and run nothing."""

import json
import secrets
import ssl
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import httpx

from tests.deploy.programs import output, program, run
from tests.stack import free_port


def until(look, seconds=100):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"{look.__qualname__} never came true"
        time.sleep(0.1)
    return found


@contextmanager
def running_kubernetes(folder):
    """Yields an administrator's HTTP client, and writes their `kubeconfig` into the folder."""
    store, peer, port = f"http://127.0.0.1:{free_port()}", free_port(), free_port()
    url, token = f"https://127.0.0.1:{port}", secrets.token_hex()
    key, certificate = _key_pair(folder)
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    _write_kubeconfig(folder / "kubeconfig", url, certificate, token)
    etcd = {
        "data-dir": folder / "etcd",
        "listen-client-urls": store,
        "advertise-client-urls": store,
        "listen-peer-urls": f"http://127.0.0.1:{peer}",
    }
    server = {
        "etcd-servers": store,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",  # it would refuse to advertise loopback
        "secure-port": port,
        "tls-cert-file": certificate,
        "tls-private-key-file": key,
        "token-auth-file": folder / "tokens",
        "authorization-mode": "RBAC",
        "service-account-issuer": url,
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
        "service-cluster-ip-range": "10.0.0.0/24",
    }
    with ExitStack() as stack:
        stack.enter_context(_started("etcd", etcd, folder))
        process = stack.enter_context(_started("kube-apiserver", server, folder))
        api = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=certificate),
            trust_env=False,
            timeout=30,
        )
        stack.enter_context(api)

        def ready():
            assert process.poll() is None, (folder / "kube-apiserver.log").read_text()
            with suppress(httpx.TransportError):
                return api.get("/readyz").is_success

        until(ready)
        yield api


def _key_pair(folder):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    output(run("openssl", *request.split(), "-keyout", key, "-out", certificate))
    return key, certificate


def _write_kubeconfig(path, url, certificate, token):
    cluster = {"server": url, "certificate-authority": str(certificate)}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    path.write_text(json.dumps(config))


@contextmanager
def _started(name, options, folder):
    command = [program(name), *(f"--{option}={value}" for option, value in options.items())]
    with (
        (folder / f"{name}.log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, env={}) as process,
    ):
        try:
            yield process
        finally:
            process.kill()
