"""Announcing the end of a run, as the Standard Webhooks specification describes."""

import base64
import hmac
import json
import time
from datetime import UTC, datetime
from urllib.parse import urlsplit

from ibid.errors import InvalidInput, Unavailable
from ibid.settings import Settings
from ibid.v1.research_pb2 import Webhook
from ibid.v1.run_pb2 import Run

_GONE = 410


def validate(webhook: Webhook) -> None:
    try:
        address = urlsplit(webhook.url)
        sound = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise InvalidInput("The webhook's address is not valid.", "Give an http or https URL.")
    try:
        sound = webhook.secret.startswith("whsec_") and 24 <= len(_key(webhook.secret)) <= 64
    except ValueError:
        sound = False
    if not sound:
        raise InvalidInput(
            "The webhook's secret is not valid.", "Use `whsec_` and the base64 of 24 to 64 bytes."
        )


def signature(secret: str, message_id: str, timestamp: int, body: bytes) -> str:
    digest = hmac.digest(_key(secret), f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


async def announce(settings: Settings, webhook: Webhook, run: Run) -> None:
    """Raises `Unavailable` if it is worth trying again. The receiver fetches the report itself."""
    import httpx

    from ibid.fetching import Refused, guarded_client

    data = {"id": run.id, "state": Run.State.Name(run.state), "label": run.label}
    event = {"type": "run.finished", "timestamp": datetime.now(UTC).isoformat(), "data": data}
    body, message_id, now = json.dumps(event).encode(), f"msg_{run.id}", int(time.time())
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(now),
        "webhook-signature": signature(webhook.secret, message_id, now, body),
    }
    try:
        async with (
            guarded_client(settings) as client,
            client.stream(
                "POST",
                webhook.url,
                content=body,
                headers=headers,
                timeout=20,
                follow_redirects=False,
            ) as reply,
        ):
            if not reply.is_success and reply.status_code != _GONE:
                raise Unavailable(f"The webhook answered {reply.status_code}.")
    except Refused:
        raise Unavailable("The webhook's address is private.", "See IBID_FETCH_ALLOW.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as failure:
        raise Unavailable(f"The webhook could not be reached: {type(failure).__name__}.") from None


def _key(secret: str) -> bytes:
    return base64.b64decode(secret.removeprefix("whsec_"), validate=True)
