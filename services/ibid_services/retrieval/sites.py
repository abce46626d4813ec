"""What an address says: which page it names, whose site it is, and how far to trust that."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_TRACKING = re.compile(r"utm_.*|fbclid|gclid|msclkid|mc_[ce]id|igshid|ref_src|srsltid")
_MIRROR_LABEL = re.compile(r"^(?:www|m)\.(?=.+\.)|(?<=\.)m\.(?=wikipedia\.org$)")

SCHOLARLY = 0.9
_OFFICIAL = 0.85
_ORDINARY = 0.5
_SELF_PUBLISHED = 0.3
_OFFICIAL_SUFFIX = re.compile(r"\.(?:gov|edu|mil|int|(?:gov|gouv|gob|govt|go|gv|ac|edu)\.\w\w)$")
_BLOG = re.compile(r"^(?:blogs?|forums?)\.|/(?:blogs?|forums?)/")
_KNOWN = {
    SCHOLARLY: """acm.org aclanthology.org acs.org aps.org arxiv.org bmj.com cambridge.org cell.com
        cochranelibrary.com doi.org ieee.org jamanetwork.com jstor.org nature.com nber.org
        nejm.org ncbi.nlm.nih.gov oup.com plos.org pnas.org sagepub.com science.org
        sciencedirect.com springer.com tandfonline.com thelancet.com wiley.com""",
    _OFFICIAL: """admin.ch bis.org bund.de canada.ca europa.eu gc.ca iea.org ietf.org imf.org
        ipcc.ch iso.org nhs.uk oecd.org rfc-editor.org un.org w3.org worldbank.org""",
    0.7: """apnews.com bbc.co.uk bbc.com bloomberg.com britannica.com economist.com ft.com
        nytimes.com ourworldindata.org reuters.com theguardian.com wikipedia.org wsj.com""",
    _SELF_PUBLISHED: """blogspot.com dev.to facebook.com fandom.com instagram.com linkedin.com
        medium.com pinterest.com quora.com reddit.com substack.com tiktok.com tumblr.com
        twitter.com wordpress.com x.com youtube.com""",
}


def domain_of(address: str) -> str:
    """Also takes a site as people type it: `Example.com`, `*.gov`, `https://example.com/`."""
    with suppress(ValueError):
        host = urlsplit(address if "//" in address else f"//{address}").hostname or ""
        return host.strip("*. ").removeprefix("www.").encode("idna").decode()
    return ""


def is_within(domain: str, sites: Iterable[str]) -> bool:
    return any(f".{domain}".endswith(f".{site}") for site in sites)


def page_key(url: str) -> str:
    """Equal for addresses that differ only in ways that do not change the page."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    if parts.scheme not in ("http", "https"):
        return url
    fields = parse_qsl(parts.query, keep_blank_values=True)
    query = urlencode(sorted(field for field in fields if not _TRACKING.fullmatch(field[0])))
    return f"{_MIRROR_LABEL.sub('', parts.netloc.lower())}{unquote(parts.path).rstrip('/')}?{query}"


def quality_of(url: str) -> float:
    domain = domain_of(url)
    for quality, sites in _KNOWN.items():
        if is_within(domain, sites.split()):
            return quality
    if _BLOG.search(page_key(url)):
        return _SELF_PUBLISHED
    return _OFFICIAL if _OFFICIAL_SUFFIX.search(f".{domain}") else _ORDINARY
