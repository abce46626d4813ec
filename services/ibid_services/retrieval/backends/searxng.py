"""SearXNG, a metasearch engine that the operator runs."""

from ibid_services.retrieval.backends.base import (
    Backend,
    Blocked,
    Hit,
    MaybeBlocked,
    Query,
    Results,
    iso_date,
)


class Searxng(Backend):
    name, needs = "searxng", "SEARXNG_URL"

    def is_configured(self) -> bool:
        return bool(self.settings.searxng_url)

    async def search(self, query: Query) -> Results:
        params = {"q": query.with_operators(), "format": "json"}
        if recency := query.recency():
            params["time_range"] = recency
        base = (self.settings.searxng_url or "").removesuffix("/search")
        reply = await self.http.get(f"{base}/search", params=params, follow_redirects=True)
        if reply.status_code == 403:
            raise Blocked(
                "SearXNG refused to answer in JSON. Add `json` to `search.formats` in its "
                "settings.yml."
            )
        found = self.checked(reply).json()
        if not found["results"] and (silent := found.get("unresponsive_engines")):
            engines = ", ".join(f"{engine}: {why}" for engine, why, *_ in silent)
            raise MaybeBlocked(
                f"SearXNG found nothing, and some of its engines did not answer ({engines}). "
                "Wait, or enable other engines."
            )
        return Results(
            [
                Hit(hit["url"], hit.get("title") or "", iso_date(hit.get("publishedDate")))
                for hit in found["results"]
                if hit.get("url")
            ]
        )
