"""A real Redis server on loopback."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.stack import free_port


class Redis:
    def __init__(self):
        self.port, self._process = free_port(), None
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self):
        """Returns once it takes connections. It keeps nothing from before a `stop`."""
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert any("Ready to accept" in line for line in self._process.stdout)

    def stop(self):
        self._process.kill()
        self._process.wait()
        self._process.stdout.close()


@contextmanager
def running_redis():
    """Skips the test if there is no server to run."""
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed; install Debian's or conda-forge's redis-server")
    redis = Redis()
    try:
        redis.start()
        yield redis
    finally:
        redis.stop()
