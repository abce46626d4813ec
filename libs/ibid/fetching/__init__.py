"""Requests to addresses that users, pages and search engines chose."""

from ibid.fetching.clients import guarded_client, trusting_client
from ibid.fetching.fetcher import Download, Fetcher, NotFetched
from ibid.fetching.guard import Refused

__all__ = ["Download", "Fetcher", "NotFetched", "Refused", "guarded_client", "trusting_client"]
