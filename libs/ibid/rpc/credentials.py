"""Deciding who a call is from, and whether they may make it."""

import hmac
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import unquote

from ibid.errors import Forbidden, Unauthenticated
from ibid.home import service_token
from ibid.rpc.context import OWNER, SYSTEM, Caller, calling_as
from ibid.rpc.peers import Peers
from ibid.settings import Settings
from ibid.v1.accounts_pb2 import AuthenticateRequest
from ibid.v1.options_pb2 import Exposure


class Gatekeeper:
    def __init__(self, settings: Settings, peers: Peers) -> None:
        self._token, self._peers = service_token(settings).encode(), peers
        self._proxies = settings.trusted_proxies

    async def admit(
        self, access: "Exposure.Access.ValueType", metadata: Mapping[str, str], peer: str
    ) -> Caller:
        trusted = hmac.compare_digest(metadata.get("ibid-service-token", "").encode(), self._token)
        address = metadata.get("ibid-address", "") if trusted else self._origin(metadata, peer)
        if trusted and (user := metadata.get("ibid-user")):
            return Caller(user, address=address)
        if access == Exposure.ANYONE:
            return Caller(address=address)
        if access == Exposure.ACCESS_UNSPECIFIED:
            raise Unauthenticated(
                "Only Ibid's own services may call this method.",
                "Give every process the same IBID_SERVICE_TOKEN.",
            )
        scheme, _, credential = metadata.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (credential := credential.strip()):
            raise Unauthenticated("No credential was sent.", "Send `Authorization: Bearer KEY`.")
        with calling_as(Caller(SYSTEM)):
            request = AuthenticateRequest(credential=credential)
            user = (await self._peers.accounts.Authenticate(request, timeout=30)).id
        if access == Exposure.OWNER and user != OWNER:
            raise Forbidden("Only the owner may do this.", "Use the owner's key.")
        return Caller(user, credential, address)

    def _origin(self, metadata: Mapping[str, str], peer: str) -> str:
        """The last address on the call's way that is not a trusted proxy's."""
        forwarded = metadata.get("x-forwarded-for", "").replace(",", " ").split()
        origin = _host(peer)
        with suppress(ValueError):
            while forwarded and any(ip_address(origin) in proxy for proxy in self._proxies):
                origin = str(ip_address(forwarded.pop()))
        return origin


def _host(peer: str) -> str:
    """gRPC names a peer as `ipv4:10.0.0.1:5000` or `ipv6:%5B::1%5D:5000`."""
    return unquote(peer.partition(":")[2].rpartition(":")[0]).strip("[]")
