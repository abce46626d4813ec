"""Google is played by a key of the test's own, published on loopback."""

import time
from uuid import uuid4

import jwt
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from cryptography.hazmat.primitives.asymmetric import rsa

from ibid.errors import Forbidden, Unauthenticated, Unavailable
from ibid.v1 import accounts_pb2 as pb
from tests.stack import NOWHERE, as_user, running

CLIENT = "client.apps.googleusercontent.com"
GOOGLES_KEY, ANOTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))


@pytest.fixture(scope="module")
async def google():
    async def keys(request):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(GOOGLES_KEY.public_key(), as_dict=True)
        return web.json_response({"keys": [key | {"kid": "1", "alg": "RS256", "use": "sig"}]})

    app = web.Application()
    app.router.add_get("/certs", keys)
    async with Server(app) as server:
        address = str(server.make_url("/certs"))
        yield {"IBID_GOOGLE_CLIENT_ID": CLIENT, "IBID_GOOGLE_KEYS_URL": address}


@pytest.fixture(scope="module")
async def closed(google, tmp_path_factory):
    more = {"IBID_GOOGLE_DOMAINS": "Example.com", "IBID_REQUESTS_PER_ADDRESS": "1000"}
    async with running(tmp_path_factory.mktemp("google"), ["accounts"], **google, **more) as host:
        yield host.peers.accounts


async def sign_in(accounts, key=GOOGLES_KEY, algorithm="RS256", kid="1", **changes):
    claims = {
        "iss": "https://accounts.google.com",
        "aud": CLIENT,
        "exp": time.time() + 600,
        "sub": uuid4().hex,
        "email": f"{uuid4().hex}@example.com",
        "email_verified": True,
        "hd": "example.com",
    } | changes
    claims = {name: value for name, value in claims.items() if value is not None}
    token = jwt.encode(claims, key, algorithm, headers={"kid": kid})
    return (await accounts.CreateSession(pb.CreateSessionRequest(google_credential=token))).user


async def test_a_member_of_the_domain_keeps_one_account_through_a_change_of_address(closed):
    first = await sign_in(closed, sub="ada")
    assert (await sign_in(closed, sub="ada", iss="accounts.google.com")).id == first.id


@pytest.mark.parametrize(
    "fault",
    [
        {"key": ANOTHER_KEY},
        {"key": None, "algorithm": "none"},
        {"key": "s" * 32, "algorithm": "HS256"},
        {"kid": "2"},
        {"aud": "another-client"},
        {"aud": None},
        {"iss": "https://accounts.google.com.example.com"},
        {"iss": None},
        {"exp": 1},
        {"exp": None},
        {"sub": None},
        {"email_verified": False},
        {"email_verified": "false"},
        {"email_verified": None},
    ],
)
async def test_a_token_with_any_fault_is_refused(closed, fault):
    with pytest.raises(Unauthenticated):
        await sign_in(closed, **fault)


async def test_an_address_at_the_domain_does_not_make_a_member(closed):
    with pytest.raises(Forbidden, match="no account"):
        await sign_in(closed, hd=None)


async def test_a_user_whom_the_owner_added_is_tied_to_one_google_account(closed):
    with as_user():
        added = await closed.CreateUser(pb.CreateUserRequest(email="grace@gmail.com"))
    assert (await sign_in(closed, email="Grace@gmail.com", hd=None)).id == added.id
    with pytest.raises(Forbidden):
        await sign_in(closed, email="grace@gmail.com", hd=None)


async def test_google_never_joins_an_account_that_anyone_could_have_registered(google, tmp_path):
    async with running(tmp_path, ["accounts"], IBID_OPEN_REGISTRATION="1", **google) as host:
        accounts = host.peers.accounts
        await accounts.Register(pb.RegisterRequest(email="ada@example.com", password="p" * 12))
        with pytest.raises(Forbidden):
            await sign_in(accounts, email="ada@example.com")


async def test_nobody_gets_in_while_the_keys_cannot_be_had(google, tmp_path):
    nowhere = {"IBID_GOOGLE_KEYS_URL": f"{NOWHERE}/certs"}
    async with running(tmp_path, ["accounts"], **google | nowhere) as host:
        with pytest.raises(Unavailable):
            await sign_in(host.peers.accounts)
