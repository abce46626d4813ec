"""Who may sign in, and from where."""

from pydantic import BaseModel


class AccessSettings(BaseModel):
    pass
