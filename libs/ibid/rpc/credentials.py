"""Deciding who a call is from, and whether they may make it."""

import hmac
from collections.abc import Mapping
from urllib.parse import unquote

from ibid.errors import Forbidden, Unauthenticated
from ibid.rpc.context import OWNER, SYSTEM, Caller, calling_as
from ibid.rpc.peers import Peers
from ibid.v1.accounts_pb2 import AuthenticateRequest
from ibid.v1.options_pb2 import Exposure


class Gatekeeper:
    def __init__(self, service_token: str, peers: Peers) -> None:
        self._token, self._peers = service_token.encode(), peers

    async def admit(
        self, access: "Exposure.Access.ValueType", metadata: Mapping[str, str], peer: str
    ) -> Caller:
        trusted = hmac.compare_digest(metadata.get("ibid-service-token", "").encode(), self._token)
        address = metadata.get("ibid-address", "") if trusted else _host(peer)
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


def _host(peer: str) -> str:
    """gRPC names a peer as `ipv4:10.0.0.1:5000` or `ipv6:%5B::1%5D:5000`."""
    return unquote(peer.partition(":")[2].rpartition(":")[0]).strip("[]")
