"""arXiv's preprints, read by their abstracts."""

from xml.etree import ElementTree

from ibid.fetching.pacing import Rate
from ibid.text.terms import terms
from ibid.text.words import folded
from ibid_services.retrieval.backends.base import (
    Backend,
    Covers,
    Hit,
    Query,
    Results,
    SearchError,
    iso_date,
)

_ATOM = {"": "http://www.w3.org/2005/Atom"}
# Every keyword must match, so more than a few find nothing.
_MOST_KEYWORDS = 5


class Arxiv(Backend):
    name, covers, rate, at_once = "arxiv", Covers.PAPERS, Rate(1, 3), 1

    async def search(self, query: Query) -> Results:
        keywords = [word for word in dict.fromkeys(folded(query.text).split()) if terms(word)]
        if not keywords:
            return Results([])
        clauses = [f"all:{word}" for word in keywords[:_MOST_KEYWORDS]]
        if period := query.period():
            clauses.append("submittedDate:[{:%Y%m%d}0000 TO {:%Y%m%d}2359]".format(*period))
        params = {"search_query": " AND ".join(clauses), "max_results": "5", "sortBy": "relevance"}
        reply = await self.http.get(f"{self.settings.arxiv_base_url}/api/query", params=params)
        feed = ElementTree.fromstring(self.checked(reply).content)
        hits = [_hit(entry) for entry in feed.iterfind("entry", _ATOM)]
        if not feed.tag.endswith("}feed") or any("/api/errors" in hit.url for hit in hits):
            raise SearchError("arXiv did not accept the query. Try other words.")
        return Results(hits)


def _hit(entry: ElementTree.Element) -> Hit:
    url, title, published, summary = (
        " ".join(entry.findtext(tag, "", _ATOM).split())
        for tag in ("id", "title", "published", "summary")
    )
    url = url.replace("http://arxiv.org", "https://arxiv.org")
    return Hit(url, title, iso_date(published), summary, scholarly=True)
