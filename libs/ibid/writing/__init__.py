"""Asking models for JSON, and for prose that is checked before anyone sees it."""
