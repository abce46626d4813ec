"""Finds passages on the web and in the user's files."""
