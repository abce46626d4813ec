"""The routing table: `routing.toml`, with the operator's settings laid over it."""

import tomllib
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from ibid.errors import BadSetting
from ibid.settings import Settings

Json = dict[str, Any]
Row = TypeVar("Row", bound="_Row")


class _Row(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Traits(_Row):
    """What a model can do. A provider's values stand for each of its models that has none."""

    kind: Literal["general", "fast", "reasoning", "code"] = "general"
    context: int = Field(32_768, ge=1024)
    output_tokens: int = Field(16_384, gt=0)
    # US dollars for a million tokens sent, and for a million received.
    price: tuple[float, float] | None = None
    # The optional request fields that it may be sent.
    parameters: frozenset[str] = frozenset({"response_format", "stream_options"})
    # Request fields that make it think as little as it can, and that let it think.
    thinking_off: Json = {}
    thinking_on: Json = {}


class Provider(Traits):
    name: str
    base_url: str
    api_key: SecretStr | None = None
    headers: dict[str, SecretStr] = {}
    proxy: SecretStr | None = None
    # A local server needs no key, is never raced, and is given time.
    local: bool = False
    # The models to use when no role's chain has any of an enabled provider's.
    default_model: str = ""
    default_fast_model: str = ""
    limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    # Fields that every request carries.
    body: Json = {}
    requests_per_minute: int = Field(0, ge=0)
    # Models whose ids end so share one allowance, and their prompts may be logged.
    free_suffixes: tuple[str, ...] = ()
    free_requests_per_minute: int = Field(0, ge=0)
    # Free models to go through while one of them is rate-limited upstream.
    rotation: tuple[str, ...] = ()
    # Whether a 403 refuses the key, and not just one prompt or model.
    forbidden_means_bad_key: bool = False
    # Where to poll after a 202. `{id}` stands for the request's id.
    status_url: str = ""
    first_token_seconds: float = Field(60, gt=0)
    idle_seconds: float = Field(10, gt=0)

    @field_validator("base_url")
    @classmethod
    def _api_root(cls, address: str) -> str:
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it must be an address that begins with http:// or https://")
        return address.rstrip("/") + ("" if parts.path.strip("/") else "/v1")

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not all("!" <= character <= "~" for character in key.get_secret_value()):
            raise ValueError("a key has no spaces, line breaks or accented letters")
        return key

    @field_validator("proxy")
    @classmethod
    def _known_scheme(cls, proxy: SecretStr | None) -> SecretStr | None:
        schemes = ("http", "https", "socks5", "socks5h")
        if proxy and urlsplit(proxy.get_secret_value()).scheme not in schemes:
            raise ValueError("it must begin with http://, https:// or socks5://")
        return proxy


class Model(Traits):
    provider: Provider
    id: str

    @property
    def name(self) -> str:
        return f"{self.provider.name}/{self.id}"

    @property
    def free(self) -> bool:
        return self.id.endswith(self.provider.free_suffixes)

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float:
        sent, received = self.price or (0, 0)
        return (prompt_tokens * sent + completion_tokens * received) / 1e6


class Role(_Row):
    chain: tuple[str, ...]
    output_tokens: int = Field(gt=0)
    seconds: float = Field(gt=0)


class Table:
    def __init__(self, settings: Settings) -> None:
        shipped = tomllib.loads(Path(__file__).with_name("routing.toml").read_text("utf-8"))
        if unknown := settings.roles.keys() - shipped["roles"].keys():
            roles = ", ".join(shipped["roles"])
            raise BadSetting(f"There is no role called {min(unknown)}.", f"The roles are {roles}.")
        self.providers = {
            name: _provider(name, shipped["providers"].get(name, {}), settings)
            for name in shipped["providers"] | settings.providers
        }
        self.registry = _rows(Traits, "models", shipped["models"], settings.models)
        self.roles = _rows(Role, "roles", shipped["roles"], settings.roles)
        chosen = [name for role in self.roles.values() for name in role.chain]
        for name in [*settings.models, *chosen]:
            self.model(name)
        # Those that the operator gave a key or, where none is needed, an address or a role.
        self.configured = [
            name
            for name, provider in self.providers.items()
            if provider.api_key
            or provider.base_url != shipped["providers"].get(name, {}).get("base_url")
            or (provider.local and getattr(settings, f"{name}_base_url", None))
            or (provider.local and any(model.startswith(f"{name}/") for model in chosen))
        ]

    def model(self, name: str) -> Model:
        """An id that the registry lacks is still called, with its provider's traits."""
        provider_name, _, model_id = name.partition("/")
        if provider_name not in self.providers or not model_id:
            raise BadSetting(
                f"{name[:100]!r} does not name a provider and a model.",
                f"Write provider/id, where the provider is one of {', '.join(self.providers)}.",
            )
        provider, known = self.providers[provider_name], self.registry.get(name)
        traits = {field: getattr(provider, field) for field in Traits.model_fields}
        if model_id.endswith(provider.free_suffixes):
            traits["price"] = (0, 0)
        traits |= known.model_dump(exclude_unset=True) if known else {}
        return Model(provider=provider, id=model_id, **traits)


def _provider(name: str, shipped: Json, settings: Settings) -> Provider:
    given = dict(settings.providers.get(name, {}))
    for field in ("api_key", "base_url"):
        if shipped and (value := getattr(settings, f"{name}_{field}", None)):
            given[field] = value
    # The key of a provider that was moved must not go to the original's status address.
    moved = given.get("base_url", "") not in ("", shipped.get("base_url"))
    row = shipped | ({"status_url": ""} if moved else {}) | given | {"name": name}
    provider = _checked(Provider, f"providers.{name}", row)
    if provider.local:
        defaults: Json = {"first_token_seconds": 900, "idle_seconds": 180, "price": (0, 0)}
    else:
        defaults = {"proxy": settings.provider_proxy}
    return _checked(Provider, f"providers.{name}", defaults | row)


def _rows(kind: type[Row], section: str, shipped: Json, given: Json) -> dict[str, Row]:
    return {
        name: _checked(kind, f"{section}.{name}", shipped.get(name, {}) | given.get(name, {}))
        for name in shipped | given
    }


def _checked(kind: type[Row], place: str, row: Json) -> Row:
    try:
        return kind.model_validate(row)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise BadSetting(
            f"The setting {place}.{first['loc'][0]} is wrong: {problem}.",
            "Correct it in the environment, .env or ibid.toml; see docs/models.md.",
        ) from None
