"""Ibid's client, its generated stubs, and what its services share."""
