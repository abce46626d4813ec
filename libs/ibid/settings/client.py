"""Which server the command line and the Python client call, and as whom."""

from pydantic import BaseModel, Field, SecretStr


class ClientSettings(BaseModel):
    server: str | None = Field(
        None,
        description="The gRPC address that commands and the Python client call: `host:port`, or "
        "`https://host:port` for TLS. Unset, they use the data folder.",
    )
    api_key: SecretStr | None = Field(
        None,
        description="The key that they show. Unset, it is the owner's, which is never sent to "
        "another machine.",
    )
