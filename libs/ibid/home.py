"""The data folder, and the secrets that are made in it at first start."""

import secrets
from pathlib import Path

from filelock import FileLock
from pydantic import SecretStr

from ibid.errors import BadSetting
from ibid.settings import Settings


def open_home(settings: Settings) -> Path:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadSetting(
            f"The data folder {settings.home} cannot be made: {error.strerror}.",
            "Set IBID_HOME to a folder that you can write to.",
        ) from None
    return settings.home


def owner_key(settings: Settings) -> str:
    return _secret(settings, settings.owner_key, "owner.key")


def service_token(settings: Settings) -> str:
    return _secret(settings, settings.service_token, "service.token")


def _secret(settings: Settings, given: SecretStr | None, name: str) -> str:
    if given:
        return given.get_secret_value()
    path = open_home(settings) / name
    with FileLock(settings.home / "secrets.lock"):
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(f"ibid_{secrets.token_urlsafe(32)}\n")
        return path.read_text().strip()
