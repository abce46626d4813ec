"""Wikipedia's own search."""

from urllib.parse import quote

import httpx

from ibid.cpu import compute
from ibid.fetching.pacing import Rate
from ibid.settings import Settings
from ibid.text.language import detect
from ibid_services.retrieval.backends.base import Backend, Blocked, Covers, Hit, Query, Results


class Wikipedia(Backend):
    name, covers, at_once = "wikipedia", Covers.ONE_SITE, 3

    def __init__(self, settings: Settings, http: httpx.AsyncClient) -> None:
        super().__init__(settings, http)
        self.rate = Rate(200 if settings.contact else 10, 60)

    async def search(self, query: Query) -> Results:
        language = await compute(detect, query.text) or query.language or "en"
        site = self.settings.wikipedia_base_url.replace("{language}", language)
        params = {
            "action": "query",
            "format": "json",
            "formatversion": "2",
            "list": "search",
            "srlimit": "6",
            # It accepts 300 characters, and takes `?` for a wildcard.
            "srsearch": query.trimmed().replace("?", " ")[:300],
        }
        found = self.checked(await self.http.get(f"{site}/w/api.php", params=params)).json()
        if found.get("error", {}).get("code") in ("ratelimited", "cirrussearch-too-busy-error"):
            raise Blocked("Wikipedia is turning searches away. Wait, or set IBID_CONTACT.")
        titles = [hit["title"] for hit in found["query"]["search"]]
        return Results([Hit(f"{site}/wiki/{_slug(title)}", title) for title in titles])


def _slug(title: str) -> str:
    return quote(title.replace(" ", "_"), safe="/:(),")
