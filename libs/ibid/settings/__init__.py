"""Configuration, parsed once and passed down. Each module holds one group of settings."""

from ibid.settings.loading import Settings, load_settings

__all__ = ["Settings", "load_settings"]
