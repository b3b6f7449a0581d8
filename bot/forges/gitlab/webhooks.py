"""GitLab's webhooks, secured by a secret token or by a signing token."""

import hmac
from base64 import b64decode, b64encode
from collections.abc import Mapping

from bot.forges.events import Event, same_secret
from bot.forges.gitlab.payloads import event_of, parse_payload

PUBLIC_LEVEL = 20
SIGNING_TOKEN_PREFIX = "whsec_"


def is_authentic(headers: Mapping[str, str], body: bytes, secret: str) -> bool:
    if same_secret(headers.get("X-Gitlab-Token"), secret):
        return True
    expected = _signature(headers, body, secret)
    return expected is not None and any(same_secret(x, expected) for x in headers.get("webhook-signature", "").split())


def delivery_id(headers: Mapping[str, str]) -> str | None:
    return headers.get("Idempotency-Key") or headers.get("X-Gitlab-Event-UUID")


def parse(headers: Mapping[str, str], body: bytes) -> Event | None:
    payload = parse_payload(body)
    if payload is None or (event := event_of(payload)) is None:
        return None
    event.repo_forge_id = str(payload.repo_id) if payload.repo_id else None
    # A public project can keep its issues to its members, and only the API tells.
    event.repo_private = None if payload.visibility in (None, PUBLIC_LEVEL) else True
    issue = payload.issue or payload.object_attributes
    if event.issue and event.issue.state == "closed" and issue.get("duplicated_to_id"):
        event.issue.state_reason = "duplicate"
    return event


def _signature(headers: Mapping[str, str], body: bytes, secret: str) -> str | None:
    """Computes the Standard Webhooks signature. None if the secret is not a signing token."""
    try:
        key = b64decode(secret.removeprefix(SIGNING_TOKEN_PREFIX), validate=True)
    except ValueError:
        return None
    if not key or not secret.startswith(SIGNING_TOKEN_PREFIX):
        return None
    signed = f"{headers.get('webhook-id')}.{headers.get('webhook-timestamp')}.".encode() + body
    return "v1," + b64encode(hmac.digest(key, signed, "sha256")).decode()
