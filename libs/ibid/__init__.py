"""Ibid's client, its generated stubs, and what its services share."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ibid.client import AsyncClient, Client
else:

    def __getattr__(name: str) -> object:
        """The clients load gRPC, which `ibid --help` and the file readers can do without."""
        if name not in __all__:
            raise AttributeError(f"module 'ibid' has no attribute {name!r}")
        return getattr(import_module("ibid.client"), name)


__all__ = ["AsyncClient", "Client"]
