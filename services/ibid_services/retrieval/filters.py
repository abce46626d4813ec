"""The user's limits on dates and sites."""

from dataclasses import dataclass
from datetime import date

from ibid.errors import InvalidInput
from ibid.v1.evidence_pb2 import WebFilter
from ibid_services.retrieval.sites import domain_of, is_within


@dataclass(frozen=True)
class Filter:
    after: date | None
    before: date | None
    include_sites: tuple[str, ...]
    exclude_sites: tuple[str, ...]

    @classmethod
    def of(cls, given: WebFilter) -> "Filter":
        after, before = _date(given.published_after), _date(given.published_before)
        if after and before and after > before:
            raise InvalidInput(f"No page is from after {after} and before {before}.", "Swap them.")
        sites = (tuple(map(_site, names)) for names in (given.include_sites, given.exclude_sites))
        return cls(after, before, *sites)

    def admits(self, url: str, published: str) -> bool:
        """A date that is known only in part, or not at all, gets the benefit of the doubt."""
        domain, known = domain_of(url), len(published)
        return not (
            is_within(domain, self.exclude_sites)
            or (self.include_sites and not is_within(domain, self.include_sites))
            or (self.after and published < self.after.isoformat()[:known])
            or (self.before and published > self.before.isoformat()[:known])
        )


def _date(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text else None
    except ValueError:
        raise InvalidInput(f"{text[:40]!r} is not a date.", "Write it as YYYY-MM-DD.") from None


def _site(text: str) -> str:
    site = domain_of(text.strip())
    if not site or " " in site:
        raise InvalidInput(f"{text[:80]!r} is not a site.", "Write it like example.com.")
    return site
