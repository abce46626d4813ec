"""Checking a text that someone else wrote, or one claim, against the web."""
