"""OpenAlex's catalogue of papers, read by their abstracts or else by an open copy."""

from typing import Any

from ibid.fetching.pacing import Rate
from ibid.text.words import folded
from ibid_services.retrieval.backends.base import (
    Backend,
    Covers,
    Hit,
    Query,
    Results,
    iso_date,
    revealed,
)

_FIELDS = "id,doi,display_name,publication_date,abstract_inverted_index,best_oa_location"


class OpenAlex(Backend):
    name, covers, needs, rate = "openalex", Covers.PAPERS, "OPENALEX_API_KEY", Rate(10, 1)

    async def search(self, query: Query) -> Results:
        filters = ["is_retracted:false"]
        if query.after:
            filters.append(f"from_publication_date:{query.after}")
        if query.before:
            filters.append(f"to_publication_date:{query.before}")
        params = {
            "search": folded(query.trimmed()),  # punctuation and capitals are its operators
            "filter": ",".join(filters),
            "select": _FIELDS,
            "per_page": "5",
        }
        key = revealed(self.settings.openalex_api_key)
        reply = await self.http.get(
            f"{self.settings.openalex_base_url}/works",
            params=params | ({"api_key": key} if key else {}),
        )
        # Ibid keeps far below the limit per second, so this is the day's allowance.
        if reply.status_code == 429:
            raise self.out_of_credit()
        return Results(
            [hit for work in self.checked(reply).json()["results"] if (hit := _hit(work))]
        )


def _hit(work: Any) -> Hit | None:
    index = work.get("abstract_inverted_index") or {}
    words = sorted((place, word) for word, places in index.items() for place in places)
    abstract = " ".join(word for _, word in words)
    copy = work.get("best_oa_location") or {}
    url = (work.get("doi") or work["id"]) if abstract else copy.get("pdf_url")
    title, published = work.get("display_name") or "", iso_date(work.get("publication_date"))
    return Hit(url, title, published, abstract, scholarly=True) if url else None
