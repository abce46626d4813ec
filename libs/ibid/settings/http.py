"""The HTTP gateway."""

from pydantic import BaseModel


class HttpSettings(BaseModel):
    pass
