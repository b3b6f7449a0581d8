"""What a forge's client is built from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pydantic import ValidationError

from bot.base.clock import Clock
from bot.forges.errors import UnavailableError
from bot.forges.pace import Pace
from bot.issues.records import describe

TIMEOUT_SECONDS = 30
PAGE_SIZE = 100


@dataclass(frozen=True)
class ForgeConnection:
    api_url: str
    # With `app_id`, this is the app's private key.
    token: str | None = field(repr=False)
    pace: Pace
    clock: Clock
    app_id: str | None = None
    login: str | None = None


def in_utc(moment: datetime | None) -> str | None:
    """As forges want a date in a query."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


@contextmanager
def reading_reply() -> Iterator[None]:
    """A reply of the wrong shape is the forge's fault, or a proxy's, and may well be gone on the next try."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        cause = describe(error) if isinstance(error, ValidationError) else repr(error)
        raise UnavailableError(f"The forge's reply was not as expected: {cause}. Is 'api_url' right?") from error
