"""GitCode's webhooks, secured by a signature or by a password."""

from collections.abc import Mapping

from bot.forges.events import Event, same_secret, sign
from bot.forges.gitlab.payloads import event_of, parse_payload

# The docs give 1 for a public project, and recordings show 20.
PUBLIC_LEVELS = (1, 20)


def is_authentic(headers: Mapping[str, str], body: bytes, secret: str) -> bool:
    if signature := headers.get("X-GitCode-Signature-256"):
        return same_secret(signature, sign(body, secret))
    return same_secret(headers.get("X-GitCode-Token"), secret)


def delivery_id(headers: Mapping[str, str]) -> str | None:
    return headers.get("X-GitCode-Delivery")


def parse(headers: Mapping[str, str], body: bytes) -> Event | None:
    if (payload := parse_payload(body)) is None:
        return None
    # An empty list also comes for an issue that has labels, so it counts only where labels are what changed.
    if not (payload.labels or payload.changes_labels):
        payload.labels = None
    if (event := event_of(payload)) and payload.visibility is not None:
        event.repo_private = payload.visibility not in PUBLIC_LEVELS
    return event
