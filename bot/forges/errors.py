"""What can go wrong with a forge, split by what the caller can do about it."""

from collections.abc import Mapping
from datetime import datetime

from bot.base.errors import UserError

DEFAULT_RATE_LIMIT_WAIT = 60.0
LONGEST_RATE_LIMIT_WAIT = 3660.0


class ForgeError(UserError):
    pass


class UnavailableError(ForgeError):
    """Try again later. A write may have gone through all the same."""


class RateLimitedError(UnavailableError):
    def __init__(self, message: str, wait_seconds: float) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class NotFoundError(ForgeError):
    """It was deleted, or the token may not see it."""


class RefusedError(ForgeError):
    """Trying again will not help until a person changes something."""


class BadTokenError(RefusedError):
    pass


def error_for(request: str, status: int, message: str, headers: Mapping[str, str], now: datetime) -> ForgeError:
    """Picks the error for a failed reply. `headers` must be readable by lower-case names."""
    text = f"{request} got {status}: {message[:200]}"
    is_used_up = headers.get("x-ratelimit-remaining") == "0"
    is_over_limit = status == 403 and (is_used_up or "retry-after" in headers or "rate limit" in message.lower())
    # GitHub: "Validation Failed: was submitted too quickly"
    is_too_fast = status == 422 and "too quickly" in message
    if status == 429 or is_over_limit or is_too_fast:
        wait = DEFAULT_RATE_LIMIT_WAIT
        if headers.get("retry-after", "").isdecimal():
            wait = float(headers["retry-after"])
        elif is_used_up and headers.get("x-ratelimit-reset", "").isdecimal():
            wait = int(headers["x-ratelimit-reset"]) - now.timestamp() + 1
        return RateLimitedError(text, min(max(wait, 1), LONGEST_RATE_LIMIT_WAIT))
    # A write is not sent after a redirect. It is tried again, at the name that the next sync or webhook brings.
    if status >= 500 or status == 408 or 300 <= status < 400:
        return UnavailableError(text)
    if status in (404, 410):
        return NotFoundError(text)
    return BadTokenError(text) if status == 401 else RefusedError(text)
