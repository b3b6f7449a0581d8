"""What a forge's client is built from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pydantic import ValidationError

from bot.base.clock import Clock
from bot.forges.errors import UnavailableError
from bot.forges.rate_limiter import RateLimiter
from bot.issues.records import describe

# For a whole request, from connecting to the last byte.
TIMEOUT_SECONDS = 30
PAGE_SIZE = 100
# What reading JSON of an unexpected shape raises.
SHAPE_ERRORS = (LookupError, TypeError, AttributeError, ValueError, OverflowError)


@dataclass(frozen=True)
class ForgeConnection:
    api_url: str
    # With `app_id`, this is the app's private key.
    token: str | None = field(repr=False)
    rate_limiter: RateLimiter
    clock: Clock
    app_id: str | None = None
    login: str | None = None
    # The token is that of a person who signed in.
    is_oauth: bool = False


def utc_timestamp(moment: datetime | None) -> str | None:
    """Formats a date for a query string."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


@contextmanager
def checking_reply() -> Iterator[None]:
    """Turns a reply of the wrong shape into `UnavailableError`: it is often a proxy's, and gone on the next try."""
    try:
        yield
    except SHAPE_ERRORS as error:
        cause = describe(error) if isinstance(error, ValidationError) else repr(error)
        raise UnavailableError(f"The forge's reply was not as expected: {cause}. Is 'api_url' right?") from error
