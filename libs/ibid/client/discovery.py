"""What the settings and the data folder say about which server to call, and with which key."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from ibid.errors import BadSetting, Unavailable
from ibid.home import owner_key
from ibid.settings import Settings

_FILE = "host.json"


@dataclass(frozen=True)
class Published:
    """The note that the process which serves a data folder leaves in it."""

    pid: int
    # Whether it is a command such as `ibid ask`, which leaves when its work is done.
    one_shot: bool
    # When it began, in seconds since the epoch.
    started: float
    # By service.
    addresses: dict[str, str]

    def write(self, home: Path) -> None:
        (home / _FILE).write_text(json.dumps(asdict(self)))

    @staticmethod
    def read(home: Path) -> "Published | None":
        try:
            return Published(**json.loads((home / _FILE).read_text()))
        except (OSError, ValueError):
            return None

    @staticmethod
    def withdraw(home: Path) -> None:
        (home / _FILE).unlink(missing_ok=True)


def default_address(settings: Settings) -> str | Mapping[str, str]:
    if settings.server:
        return settings.server
    if published := Published.read(settings.home):
        return with_scheme(settings, published.addresses)
    raise Unavailable(
        f"No Ibid server is running on the data folder {settings.home}.",
        "Start one with `ibid serve`, or give an address and a key.",
    )


def with_scheme(settings: Settings, addresses: Mapping[str, str]) -> dict[str, str]:
    """This installation's own addresses, as a client takes them."""
    scheme = "https://" if settings.tls_certificate else ""
    return {service: scheme + address for service, address in addresses.items()}


def default_key(settings: Settings, address: str | Mapping[str, str]) -> str:
    """A mapping of addresses is this installation's own; a single one may be anybody's."""
    if settings.api_key:
        return settings.api_key.get_secret_value()
    if isinstance(address, str) and not _is_loopback(address):
        raise BadSetting(
            f"There is no key to show to {address}.",
            "Set IBID_API_KEY to one that `ibid keys create` made there.",
        )
    return owner_key(settings)


def _is_loopback(address: str) -> bool:
    try:
        host = urlsplit(address if "//" in address else f"//{address}").hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
