"""Serper, which sells Google's results."""

import asyncio
from typing import Any

import httpx

from ibid.fetching.pacing import Rate
from ibid_services.retrieval.backends.base import (
    Backend,
    Hit,
    Picture,
    Query,
    Results,
    SearchError,
    iso_date,
    revealed,
)


class Serper(Backend):
    name, needs = "serper", "SERPER_API_KEY"
    # A search for pictures too is two requests.
    rate = Rate(4, 1)

    def is_configured(self) -> bool:
        return bool(self.settings.serper_api_key)

    async def search(self, query: Query) -> Results:
        body = {"q": query.with_operators(), "hl": query.language or "en"}
        if period := query.period():
            body["tbs"] = "cdr:1,cd_min:{:%m/%d/%Y},cd_max:{:%m/%d/%Y}".format(*period)
        found, pictures = await asyncio.gather(
            self._ask("search", body), self._pictures(query, body)
        )
        hits = [
            Hit(hit["link"], hit.get("title") or "", iso_date(hit.get("date")))
            for hit in found["organic"]
        ]
        return Results(hits, pictures)

    async def _pictures(self, query: Query, body: dict[str, str]) -> list[Picture]:
        if not query.images:
            return []
        try:
            return [
                Picture(image["imageUrl"], image.get("title") or "", image.get("link") or "")
                for image in (await self._ask("images", body))["images"]
            ]
        except (SearchError, httpx.HTTPError, ValueError, KeyError):
            return []  # decoration, which must not cost the search its results

    async def _ask(self, path: str, body: dict[str, str]) -> Any:
        reply = await self.http.post(
            f"{self.settings.serper_base_url}/{path}",
            json=body,
            headers={"X-API-KEY": revealed(self.settings.serper_api_key)},
        )
        if reply.status_code == 400 and "not enough credits" in reply.text.lower():
            raise self.out_of_credit()
        return self.checked(reply).json()
