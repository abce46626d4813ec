"""Tavily, which returns each page's text with the results."""

from typing import Any

from ibid.fetching.pacing import Rate
from ibid_services.retrieval.backends.base import (
    Backend,
    Hit,
    Picture,
    Query,
    Results,
    iso_date,
    revealed,
)


class Tavily(Backend):
    name, needs, rate = "tavily", "TAVILY_API_KEY", Rate(100, 60)

    def is_configured(self) -> bool:
        return bool(self.settings.tavily_api_key)

    async def search(self, query: Query) -> Results:
        wanted = {
            "query": query.trimmed(),
            "max_results": 8,
            "include_raw_content": "text",
            "include_images": query.images,
            "include_domains": query.include_sites[:300],
            "exclude_domains": query.exclude_sites[:150],
            "start_date": query.after and query.after.isoformat(),
            "end_date": query.before and query.before.isoformat(),
        }
        reply = await self.http.post(
            f"{self.settings.tavily_base_url}/search",
            json={name: value for name, value in wanted.items() if value},
            headers={"Authorization": f"Bearer {revealed(self.settings.tavily_api_key)}"},
        )
        if reply.status_code in (432, 433):
            raise self.out_of_credit()
        found = self.checked(reply).json()
        return Results(
            [
                Hit(
                    hit["url"],
                    hit.get("title") or "",
                    iso_date(hit.get("published_date")),
                    hit.get("raw_content") or "",
                )
                for hit in found["results"]
            ],
            [_picture(image) for image in found.get("images") or []],
        )


def _picture(image: Any) -> Picture:
    if isinstance(image, str):
        return Picture(image)
    return Picture(image["url"], image.get("description") or "")
