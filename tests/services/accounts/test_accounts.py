import asyncio
from uuid import uuid4

import grpc
import pytest

from ibid.errors import (
    AlreadyExists,
    Forbidden,
    InvalidInput,
    NotFound,
    RateLimited,
    Unauthenticated,
    WrongState,
)
from ibid.rpc.context import Caller, calling_as
from ibid.v1 import accounts_pb2 as pb
from ibid.v1.accounts_pb2_grpc import AccountsServiceStub
from tests.stack import OWNER_KEY, running

PASSWORD = "a long enough pass phrase"


def using(credential):
    return calling_as(Caller(credential=credential))


async def add_user(accounts, password=""):
    with using(OWNER_KEY):
        email = f"{uuid4().hex}@example.com"
        return await accounts.CreateUser(pb.CreateUserRequest(email=email, password=password))


async def link_for(accounts, user=""):
    with using(OWNER_KEY):
        return (await accounts.CreateSignInLink(pb.CreateSignInLinkRequest(user=user))).token


async def sign_in(accounts, **proof):
    return await accounts.CreateSession(pb.CreateSessionRequest(**proof))


async def new_session(accounts):
    user = await add_user(accounts)
    return await sign_in(accounts, link_token=await link_for(accounts, user.email))


async def who_is(accounts, credential):
    with using(credential):
        try:
            return (await accounts.GetMe(pb.GetMeRequest())).id
        except Unauthenticated:
            return None


async def test_a_password_signs_in_however_the_address_and_accents_are_typed(accounts):
    user = await add_user(accounts, "un caf\u00e9 au lait, merci")
    typed = {"email": f" {user.email.upper()} ", "password": "un cafe\u0301 au lait, merci"}
    assert await who_is(accounts, (await sign_in(accounts, **typed)).token) == user.id


async def test_a_refusal_does_not_tell_who_has_an_account(accounts):
    known, passwordless = await add_user(accounts, PASSWORD), await add_user(accounts)
    refusals = set()
    for email in (known.email, passwordless.email, "nobody@example.com"):
        with pytest.raises(Unauthenticated) as refusal:
            await sign_in(accounts, email=email, password="not the pass phrase")
        refusals.add(str(refusal.value))
    assert len(refusals) == 1


@pytest.mark.parametrize(
    ("email", "password"),
    [("", PASSWORD), ("ada", PASSWORD), ("a\0@b.c", PASSWORD), ("a@b.c", "short")],
)
async def test_a_user_needs_an_address_and_a_long_password(accounts, email, password):
    with using(OWNER_KEY), pytest.raises(InvalidInput):
        await accounts.CreateUser(pb.CreateUserRequest(email=email, password=password))


async def test_an_address_has_one_account(accounts):
    user = await add_user(accounts)
    with using(OWNER_KEY), pytest.raises(AlreadyExists):
        await accounts.CreateUser(pb.CreateUserRequest(email=user.email.upper()))


async def test_a_link_is_no_credential_and_lets_in_only_one_of_many(accounts):
    link = await link_for(accounts)
    assert await who_is(accounts, link) is None
    tries = [sign_in(accounts, link_token=link) for _ in range(8)]
    outcomes = await asyncio.gather(*tries, return_exceptions=True)
    (session,) = [each for each in outcomes if not isinstance(each, Unauthenticated)]
    assert await who_is(accounts, session.token) == "owner"


async def test_a_session_is_no_link(accounts):
    with pytest.raises(Unauthenticated):
        await sign_in(accounts, link_token=(await new_session(accounts)).token)


async def test_signing_out_ends_that_session_alone(accounts):
    laptop = await new_session(accounts)
    phone = await sign_in(accounts, link_token=await link_for(accounts, laptop.user.id))
    with using(laptop.token):
        listed = (await accounts.ListSessions(pb.ListSessionsRequest())).sessions
        await accounts.DeleteSession(pb.DeleteSessionRequest(id="current"))
    assert [(s.id, s.current, s.token) for s in listed] == [
        (phone.id, False, ""),
        (laptop.id, True, ""),
    ]
    assert await who_is(accounts, laptop.token) is None
    assert await who_is(accounts, phone.token) == phone.user.id


async def test_changing_a_password_takes_the_old_one_and_ends_other_sessions(accounts):
    proof = {"email": (await add_user(accounts, PASSWORD)).email, "password": PASSWORD}
    here, elsewhere = await sign_in(accounts, **proof), await sign_in(accounts, **proof)
    change = pb.ChangePasswordRequest(new_password="another pass phrase")
    with using(here.token):
        with pytest.raises(Forbidden):
            await accounts.ChangePassword(change)
        change.old_password = PASSWORD
        await accounts.ChangePassword(change)
    assert await who_is(accounts, here.token)
    assert not await who_is(accounts, elsewhere.token)
    with pytest.raises(Unauthenticated):
        await sign_in(accounts, **proof)


async def test_a_link_is_the_way_back_from_a_forgotten_password(accounts):
    user = await add_user(accounts, "a forgotten pass phrase")
    with using((await sign_in(accounts, link_token=await link_for(accounts, user.id))).token):
        await accounts.ChangePassword(pb.ChangePasswordRequest(new_password=PASSWORD))
    assert (await sign_in(accounts, email=user.email, password=PASSWORD)).user.id == user.id


async def test_a_key_is_shown_once_and_works_until_it_is_revoked(accounts):
    session = await new_session(accounts)
    with using(session.token):
        key = await accounts.CreateApiKey(pb.CreateApiKeyRequest(name="CI"))
        (listed,) = (await accounts.ListApiKeys(pb.ListApiKeysRequest())).keys
        assert (listed.name, listed.secret, listed.hint) == ("CI", "", key.secret[-4:])
        assert await who_is(accounts, key.secret) == session.user.id
        await accounts.DeleteApiKey(pb.DeleteApiKeyRequest(id=key.id))
    assert await who_is(accounts, key.secret) is None


async def test_keys_stop_at_a_hundred(accounts):
    with using((await new_session(accounts)).token):
        for _ in range(100):
            await accounts.CreateApiKey(pb.CreateApiKeyRequest(name="CI"))
        with pytest.raises(WrongState, match="Revoke"):
            await accounts.CreateApiKey(pb.CreateApiKeyRequest(name="CI"))


async def test_a_user_cannot_act_for_another(accounts):
    ada, bob = await new_session(accounts), await new_session(accounts)
    with using(OWNER_KEY):
        key = await accounts.CreateApiKey(pb.CreateApiKeyRequest(name="CI", user=ada.user.email))
    with using(bob.token):
        for refusal, method, request in (
            (NotFound, accounts.DeleteSession, pb.DeleteSessionRequest(id=ada.id)),
            (NotFound, accounts.DeleteApiKey, pb.DeleteApiKeyRequest(id=key.id)),
            (NotFound, accounts.ListApiKeys, pb.ListApiKeysRequest(user=ada.user.id)),
            (NotFound, accounts.CreateApiKey, pb.CreateApiKeyRequest(name="x", user="owner")),
            (NotFound, accounts.DeleteUser, pb.DeleteUserRequest(id=ada.user.email)),
            (Forbidden, accounts.CreateSignInLink, pb.CreateSignInLinkRequest()),
            (Forbidden, accounts.CreateUser, pb.CreateUserRequest(email="new@example.com")),
            (Forbidden, accounts.ListUsers, pb.ListUsersRequest()),
        ):
            with pytest.raises(refusal):
                await method(request)
    assert await who_is(accounts, key.secret) == ada.user.id


async def test_pages_of_users_hold_each_user_once(accounts):
    added = {(await add_user(accounts)).id for _ in range(5)}
    request, seen = pb.ListUsersRequest(page_size=2), []
    with using(OWNER_KEY):
        while not seen or request.page_token:
            page = await accounts.ListUsers(request)
            seen += [user.id for user in page.users]
            request.page_token = page.next_page_token
    assert added <= set(seen)
    assert len(seen) == len(set(seen))


async def test_preferences_are_checked_and_belong_to_one_user(accounts):
    async def prefer(**wishes):
        await accounts.UpdatePreferences(pb.UpdatePreferencesRequest(preferences=wishes))

    with using((await new_session(accounts)).token):
        await prefer(language="de", words=800)
        for wrong in ({"language": "German"}, {"words": 5}, {"include_sites": ["https://a.b/c"]}):
            with pytest.raises(InvalidInput):
                await prefer(**wrong)
        assert (await accounts.GetPreferences(pb.GetPreferencesRequest())).words == 800
    with using(OWNER_KEY):
        assert await accounts.GetPreferences(pb.GetPreferencesRequest()) == pb.Preferences()


async def test_registration_is_closed_unless_the_operator_opens_it(accounts, tmp_path):
    request = pb.RegisterRequest(email="ada@example.com", password=PASSWORD)
    with pytest.raises(Forbidden):
        await accounts.Register(request)
    async with running(tmp_path, ["accounts"], IBID_OPEN_REGISTRATION="true") as host:
        session = await host.peers.accounts.Register(request)
        assert await who_is(host.peers.accounts, session.token) == session.user.id


async def test_no_secret_is_stored(tmp_path):
    async with running(tmp_path, ["accounts"]) as host:
        accounts = host.peers.accounts
        user = await add_user(accounts, PASSWORD)
        session = await sign_in(accounts, email=user.email, password=PASSWORD)
        with using(session.token):
            key = await accounts.CreateApiKey(pb.CreateApiKeyRequest(name="CI"))
        secrets = (PASSWORD, session.token, key.secret, await link_for(accounts))
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("*.db*"))
    assert b"$argon2id$" in stored
    assert not [secret for secret in secrets if secret.encode() in stored]


async def test_a_session_ends_when_its_time_is_up(tmp_path):
    async with running(tmp_path, ["accounts"], IBID_SESSION_DAYS="1e-11") as host:
        session = await new_session(host.peers.accounts)
        assert await who_is(host.peers.accounts, session.token) is None


async def test_sign_ins_are_limited_for_each_subscriber(tmp_path):
    async def try_from(address):
        with calling_as(Caller(address=address)):
            await sign_in(host.peers.accounts, link_token="wrong")

    async with running(tmp_path, ["accounts"], IBID_REQUESTS_PER_ADDRESS="2") as host:
        for address in ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"):
            with pytest.raises(Unauthenticated):
                await try_from(address)
        with pytest.raises(RateLimited) as refusal:
            await try_from("2001:db8::3")
    assert 0 < refusal.value.retry_after <= 60


async def test_a_grpc_client_cannot_choose_its_user(tmp_path):
    async with (
        running(tmp_path, ["accounts"]) as host,
        grpc.aio.insecure_channel(host.address, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        with pytest.raises(grpc.RpcError) as refusal:
            call = AccountsServiceStub(channel).GetMe
            await call(pb.GetMeRequest(), metadata=[("ibid-user", "owner")])
    assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED
