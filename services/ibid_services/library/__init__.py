"""Keeps what was read: workspaces, their documents and graphs, and the snapshots that runs cite."""
