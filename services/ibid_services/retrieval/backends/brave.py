"""Brave Search."""

from ibid.fetching.pacing import Rate
from ibid_services.retrieval.backends.base import Backend, Hit, Query, Results, iso_date, revealed


class Brave(Backend):
    name, needs, rate = "brave", "BRAVE_API_KEY", Rate(20, 1)

    def is_configured(self) -> bool:
        return bool(self.settings.brave_api_key)

    async def search(self, query: Query) -> Results:
        params = {"q": query.with_operators(), "count": "10", "text_decorations": "false"}
        if period := query.period():
            params["freshness"] = "{}to{}".format(*period)
        reply = await self.http.get(
            f"{self.settings.brave_base_url}/res/v1/web/search",
            params=params,
            headers={"X-Subscription-Token": revealed(self.settings.brave_api_key)},
        )
        if reply.status_code == 422 and "token" in reply.text.lower():
            raise self.key_refused()
        if reply.status_code == 429 and "quota_limited" in reply.text.lower():
            raise self.out_of_credit()
        found = self.checked(reply).json().get("web") or {"results": []}
        return Results(
            [
                Hit(hit["url"], hit.get("title") or "", iso_date(hit.get("page_age")))
                for hit in found["results"]
            ]
        )
