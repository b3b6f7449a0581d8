"""What a forge says is left of the requests that it allows."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple


class Quota(NamedTuple):
    # Whose it is, where the bot has several: a GitHub App has one for each owner that installed it.
    account: str
    # GitHub counts "core", which is REST, and "graphql" apart.
    resource: str
    remaining: int
    limit: int
    resets_at: datetime


def quota_in(headers: Mapping[str, str], account: str) -> Quota | None:
    """`headers` must be readable by lower-case names. GitLab's lack the "x-"."""
    names = ("remaining", "limit", "reset")
    texts = [headers.get(f"x-ratelimit-{name}") or headers.get(f"ratelimit-{name}") or "" for name in names]
    if not all(text.isdecimal() and int(text[:12]) < 2**31 for text in texts):
        return None
    remaining, limit, reset = map(int, texts)
    resource = headers.get("x-ratelimit-resource", "core")
    return Quota(account, resource, remaining, limit, datetime.fromtimestamp(reset, UTC))
