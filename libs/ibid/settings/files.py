"""Limits on reading files."""

from pydantic import BaseModel


class FileSettings(BaseModel):
    pass
