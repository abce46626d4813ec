"""Calling Ibid from Python. Replies are `ibid.v1` messages, and failures are `IbidError`s."""

from ibid.client.asynchronous import AsyncClient
from ibid.client.blocking import Client
from ibid.client.options import RunOptions

__all__ = ["AsyncClient", "Client", "RunOptions"]
