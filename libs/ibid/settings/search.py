"""Search back ends and fetching."""

from pydantic import BaseModel, Field


class SearchSettings(BaseModel):
    search: list[str] = Field([], description="The back ends to use, and no others.")
    searxng_url: str | None = Field(None, validation_alias="SEARXNG_URL")
