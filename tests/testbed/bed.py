"""The testbed as tests hold it. It has a process of its own, so blocking calls may use it too."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx

PROVIDER_KEY = "provider-key-for-tests-0123456789"

_REPOSITORY = Path(__file__).parents[2]


class Bed:
    def __init__(self, url: str, http: httpx.AsyncClient) -> None:
        self.url, self._http = url, http

    def web(self) -> dict[str, str]:
        return {"SEARXNG_URL": f"{self.url}/searxng", "IBID_FETCH_ALLOW": "127.0.0.1"}

    def provider(self, name: str, path: str) -> dict[str, str]:
        return {f"{name}_API_KEY": PROVIDER_KEY, f"{name}_BASE_URL": f"{self.url}/{path}/v1"}

    def one_model(self) -> dict[str, str]:
        return self.web() | self.provider("OPENAI", "openai") | {"IBID_MODEL": "openai/sim"}

    def both_providers(self) -> dict[str, str]:
        nim, fallback = self.provider("NVIDIA", "nim"), self.provider("OPENROUTER", "openrouter")
        return self.web() | nim | fallback

    async def control(self, **body: Any) -> None:
        """Replaces the fault `rules`, and changes any setting that is named."""
        response = await self._http.post(f"{self.url}/control", json=body)
        assert response.is_success, response.text

    async def reset(self) -> None:
        (await self._http.post(f"{self.url}/reset")).raise_for_status()

    async def stats(self) -> dict[str, Any]:
        return (await self._http.get(f"{self.url}/stats")).raise_for_status().json()


@asynccontextmanager
async def running_testbed(
    speed: float = 50, seed: int = 1, corpus: Path | None = None
) -> AsyncIterator[Bed]:
    options = ["--port=0", f"--speed={speed}", f"--seed={seed}"]
    options += [f"--corpus={corpus}"] if corpus else []
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", __package__, *options, cwd=_REPOSITORY, stdout=asyncio.subprocess.PIPE
    )
    try:
        banner = (await process.stdout.readline()).decode()
        assert banner, "the testbed did not start"
        async with httpx.AsyncClient(trust_env=False, timeout=60) as http:
            yield Bed(banner.split()[-1], http)
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
