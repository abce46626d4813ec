"""Reading settings from flags, the environment, `.env` and `ibid.toml`, in that order."""

import difflib
import io
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_origin

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import ConfigDict, ValidationError

from ibid.errors import BadSetting
from ibid.settings.access import AccessSettings
from ibid.settings.client import ClientSettings
from ibid.settings.files import FileSettings
from ibid.settings.host import HostSettings
from ibid.settings.http import HttpSettings
from ibid.settings.providers import ProviderSettings
from ibid.settings.runs import RunSettings
from ibid.settings.search import SearchSettings
from ibid.text.decoding import decode


class Settings(
    HostSettings,
    ProviderSettings,
    SearchSettings,
    FileSettings,
    RunSettings,
    AccessSettings,
    HttpSettings,
    ClientSettings,
):
    """A field `x` is `x` in ibid.toml and `IBID_X` in the environment, unless it has an alias."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True)


def variable_for(field: str) -> str:
    alias = Settings.model_fields[field].validation_alias
    return alias if isinstance(alias, str) else f"IBID_{field.upper()}"


def load_settings(
    environment: Mapping[str, str] = os.environ, folder: Path = Path(), **flags: Any
) -> Settings:
    values: dict[str, Any] = {}
    for layer in (
        _from_toml(folder / "ibid.toml"),
        _from_variables(_dotenv(folder / ".env")),
        _from_variables(environment),
        {name: value for name, value in flags.items() if value is not None},
    ):
        values = _merged(values, layer)
    try:
        return Settings.model_validate(values, by_alias=False, by_name=True)
    except ValidationError as error:
        raise _explained(error) from None


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes()) if path.is_file() else ""
    except OSError as error:
        raise BadSetting(f"{path} cannot be read: {error.strerror}.", "Fix its rights.") from None


def _dotenv(path: Path) -> dict[str, str | None]:
    text = _read(path)
    for binding in parse_stream(io.StringIO(text)):
        if binding.error:
            raise BadSetting(
                f"Line {binding.original.line} of {path} cannot be understood.",
                "Write it as NAME=value.",
            )
    return dotenv_values(stream=io.StringIO(text))


def _from_toml(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(_read(path))
    except tomllib.TOMLDecodeError as error:
        raise BadSetting(f"{path} is not valid TOML: {error}.", "Correct that line.") from None
    for name in values.keys() - Settings.model_fields.keys():
        raise _unknown(name, list(Settings.model_fields), f" in {path}")
    return values


def _from_variables(variables: Mapping[str, str | None]) -> dict[str, Any]:
    fields = {variable_for(field): field for field in Settings.model_fields}
    values: dict[str, Any] = {}
    for variable, raw in variables.items():
        name, *keys = variable.split("__")
        if not (text := (raw or "").strip()):
            continue
        if name not in fields:
            if name.startswith("IBID_"):
                raise _unknown(name, list(fields))
            continue
        value: Any = text
        if get_origin(Settings.model_fields[fields[name]].annotation) in (list, tuple):
            value = [item.strip() for item in text.split(",") if item.strip()]
        for key in reversed(keys):
            value = {key.lower(): value}
        values = _merged(values, {fields[name]: value})
    return values


def _merged(low: dict[str, Any], high: dict[str, Any]) -> dict[str, Any]:
    both = {key for key in high if isinstance(low.get(key), dict) and isinstance(high[key], dict)}
    return low | high | {key: _merged(low[key], high[key]) for key in both}


def _unknown(name: str, known: list[str], place: str = "") -> BadSetting:
    close = difflib.get_close_matches(name, known, n=1)
    remedy = f"Did you mean {close[0]}?" if close else "Remove it; see docs/configuration.md."
    return BadSetting(f"There is no setting called {name}{place}.", remedy)


def _explained(error: ValidationError) -> BadSetting:
    """Names the setting but never its value, which may be a key."""
    first = error.errors()[0]
    field, *inner = [str(part) for part in first["loc"]] or [""]
    name = variable_for(field) if field in Settings.model_fields else field
    place = f" (at {'.'.join(inner)})" if inner else ""
    problem = first["msg"].removeprefix("Value error, ").rstrip(".")
    return BadSetting(
        f"The setting {name}{place} is wrong: {problem}." if name else f"{problem}.",
        "Correct it in the environment, .env or ibid.toml.",
    )
