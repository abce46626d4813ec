"""Where Ibid keeps its data, and how its services find each other."""

from pathlib import Path
from typing import Literal, Self

from platformdirs import user_data_path
from pydantic import (
    BaseModel,
    Field,
    FilePath,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ibid.services import SERVICES

_SCHEMES = {
    "database_url": ("postgresql://", "postgres://"),
    "redis_url": ("redis://", "rediss://", "unix://"),
}


class HostSettings(BaseModel):
    home: Path = Field(
        default_factory=lambda: user_data_path("ibid"),
        description="The data folder. By default, `ibid` in the user's data folder.",
    )
    owner_key: SecretStr | None = Field(
        None, min_length=16, description="The owner's API key. Made at first start if unset."
    )
    service_token: SecretStr | None = Field(
        None,
        min_length=16,
        description="What services show each other. Made at first start on one machine.",
    )
    peers: dict[str, str] = Field(
        {},
        description="The `host:port` of each service that runs in another process. In the "
        "environment, one variable each: `IBID_PEERS__RETRIEVAL=host:port`.",
    )
    database_url: SecretStr | None = Field(
        None, description="PostgreSQL (`postgresql://...`) in place of SQLite."
    )
    redis_url: SecretStr | None = Field(
        None, description="Redis (`redis://...`) for the caches and limits that replicas share."
    )
    tls_certificate: FilePath | None = Field(
        None, description="A PEM chain, to serve gRPC over TLS."
    )
    tls_key: FilePath | None = Field(None, description="That certificate's private key.")
    tls_ca: FilePath | None = Field(
        None, description="PEM roots to trust when calling a TLS port, if not the system's."
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="The least severe messages to log."
    )
    log_format: Literal["text", "json"] = Field("text", description="`json` adds trace ids.")
    sentry_dsn: SecretStr | None = Field(
        None,
        validation_alias="SENTRY_DSN",
        description="Also report errors to Sentry. Needs the `sentry` extra.",
    )

    @property
    def in_cluster(self) -> bool:
        return bool(self.database_url or self.redis_url)

    @property
    def drain_seconds(self) -> float:
        """How long calls in flight may go on at shutdown. Alone, runs resume at the next start."""
        return 20 if self.in_cluster else 1

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("peers")
    @classmethod
    def _known_services(cls, peers: dict[str, str]) -> dict[str, str]:
        if unknown := peers.keys() - SERVICES.keys():
            raise ValueError(f"{min(unknown)} is not one of {', '.join(SERVICES)}")
        return peers

    @field_validator(*_SCHEMES)
    @classmethod
    def _known_scheme(cls, url: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        schemes = _SCHEMES[str(info.field_name)]
        if url and not url.get_secret_value().startswith(schemes):
            raise ValueError(f"it must begin with {schemes[0]}")
        return url

    @model_validator(mode="after")
    def _whole_key_pair(self) -> Self:
        if bool(self.tls_certificate) != bool(self.tls_key):
            raise ValueError("IBID_TLS_CERTIFICATE and IBID_TLS_KEY only work together")
        return self
