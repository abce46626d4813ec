"""The HTTP gateway."""

import re

from pydantic import BaseModel, Field, IPvAnyNetwork, field_validator

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/?#*@\s]+")


class HttpSettings(BaseModel):
    cors_origins: list[str] = Field(
        [],
        description="Other sites whose pages may call the API with a key, each as "
        "`https://host[:port]`.",
    )
    trusted_proxies: list[IPvAnyNetwork] = Field(
        [],
        description="The addresses or ranges of your reverse proxies. `X-Forwarded-For` and "
        "`X-Forwarded-Proto` count only from these.",
    )
    request_megabytes: int = Field(
        1024, ge=1, description="The most that one HTTP request may upload, all files together."
    )

    @field_validator("cors_origins")
    @classmethod
    def _as_browsers_send_them(cls, given: list[str]) -> list[str]:
        origins = [origin.lower().removesuffix("/") for origin in given]
        if not all(map(_ORIGIN.fullmatch, origins)):
            raise ValueError("name each site as https://host[:port], with no path and no *")
        return [re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", each) for each in origins]
