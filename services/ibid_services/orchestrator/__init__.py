"""Runs: their queue, their event log, their reviews and the answer cache."""
