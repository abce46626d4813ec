"""Rows as the contract's messages."""

from google.protobuf.timestamp_pb2 import Timestamp

from ibid.v1 import accounts_pb2 as pb
from ibid_services.accounts.credentials import Credential, digest
from ibid_services.accounts.users import Account


def user(account: Account) -> pb.User:
    return pb.User(
        id=account.id,
        email=account.email,
        created=_time(account.created),
        has_password=bool(account.password_hash),
    )


def session(row: Credential, account: Account, asking_with: str) -> pb.Session:
    return pb.Session(
        id=row.id,
        user=user(account),
        created=_time(row.created),
        expires_at=_time(row.expires),
        current=row.digest == digest(asking_with),
    )


def api_key(row: Credential, secret: str = "") -> pb.ApiKey:
    return pb.ApiKey(
        id=row.id, name=row.name, secret=secret, hint=row.hint, created=_time(row.created)
    )


def link(row: Credential, secret: str) -> pb.SignInLink:
    return pb.SignInLink(token=secret, expires_at=_time(row.expires))


def _time(seconds: float | None) -> Timestamp | None:
    return None if seconds is None else Timestamp(seconds=int(seconds))
