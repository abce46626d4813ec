"""Search back ends and fetching."""

import re
from ipaddress import ip_network
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, SecretStr, field_validator

_HOST_NAME = re.compile(r"([\w-]+\.)*[^\W\d][\w-]*")


def _base_address(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must be an address that begins with http:// or https://")
    return address.rstrip("/")


def _host_or_range(entry: str) -> str:
    if _HOST_NAME.fullmatch(entry):
        return entry.lower()
    try:
        return str(ip_network(entry, strict=False))
    except ValueError:
        raise ValueError(
            "each entry must be a host name, an IP address or a range such as 10.0.0.0/8, "
            "with no scheme or port"
        ) from None


_BaseAddress = Annotated[str, AfterValidator(_base_address)]


class SearchSettings(BaseModel):
    search: list[Annotated[str, AfterValidator(str.lower)]] = Field(
        [],
        description="The back ends to use, in order, and no others: `tavily`, `serper`, `brave`, "
        "`searxng`, `ddgs`, `wikipedia`, `arxiv`, `openalex`, or one from a plug-in. Unset: those "
        "with a key or address, then the keyless ones.",
    )
    searxng_url: _BaseAddress | None = Field(
        None,
        validation_alias="SEARXNG_URL",
        description="A SearXNG instance that has the `json` format enabled.",
    )
    tavily_api_key: SecretStr | None = Field(
        None, validation_alias="TAVILY_API_KEY", description="Enables Tavily."
    )
    tavily_base_url: _BaseAddress = Field(
        "https://api.tavily.com", validation_alias="TAVILY_BASE_URL", description="Moves Tavily."
    )
    serper_api_key: SecretStr | None = Field(
        None, validation_alias="SERPER_API_KEY", description="Enables Serper."
    )
    serper_base_url: _BaseAddress = Field(
        "https://google.serper.dev", validation_alias="SERPER_BASE_URL", description="Moves Serper."
    )
    brave_api_key: SecretStr | None = Field(
        None, validation_alias="BRAVE_API_KEY", description="Enables Brave Search."
    )
    brave_base_url: _BaseAddress = Field(
        "https://api.search.brave.com",
        validation_alias="BRAVE_BASE_URL",
        description="Moves Brave Search.",
    )
    wikipedia_base_url: _BaseAddress = Field(
        "https://{language}.wikipedia.org",
        validation_alias="WIKIPEDIA_BASE_URL",
        description="Moves Wikipedia. `{language}` stands for the code of the query's language.",
    )
    arxiv_base_url: _BaseAddress = Field(
        "https://export.arxiv.org", validation_alias="ARXIV_BASE_URL", description="Moves arXiv."
    )
    openalex_api_key: SecretStr | None = Field(
        None,
        validation_alias="OPENALEX_API_KEY",
        description="A free key that raises OpenAlex's daily allowance.",
    )
    openalex_base_url: _BaseAddress = Field(
        "https://api.openalex.org",
        validation_alias="OPENALEX_BASE_URL",
        description="Moves OpenAlex.",
    )
    contact: str = Field(
        "",
        pattern=r"^[ -~]*$",
        description="Your e-mail address or site, sent in the `User-Agent` header. Wikipedia "
        "allows more requests with one.",
    )
    fetch_allow: list[Annotated[str, AfterValidator(_host_or_range)]] = Field(
        [],
        description="Your own hosts, addresses or ranges. They are exempt from the guard against "
        "private addresses, and from pacing. Every user can have them read.",
    )
    fetch_proxy: SecretStr | None = Field(
        None,
        description="An `http://`, `https://` or `socks5://` proxy for searches, pages and "
        "webhooks. Unset: `HTTPS_PROXY`, `HTTP_PROXY` or `ALL_PROXY`. `NO_PROXY` applies to both.",
    )
    fetch_seconds: float = Field(15, gt=0, description="How long one page may take to arrive.")
    fetch_megabytes: int = Field(
        50, gt=0, description="The largest PDF or other file to download, once decompressed."
    )

    @field_validator("fetch_proxy")
    @classmethod
    def _known_proxy(cls, proxy: SecretStr | None) -> SecretStr | None:
        schemes = ("http://", "https://", "socks5://", "socks5h://")
        if proxy and not proxy.get_secret_value().startswith(schemes):
            raise ValueError("it must begin with http://, https:// or socks5://")
        return proxy
