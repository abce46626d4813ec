"""Model providers and routing."""

from pydantic import BaseModel


class ProviderSettings(BaseModel):
    pass
