"""Limits the requests a minute to a forge, across all processes."""

from datetime import datetime, timedelta
from typing import Protocol

from bot.base.clock import Clock

WINDOW = timedelta(minutes=1)
# Reading history leaves the rest of the allowance free, so that a comment need not wait behind a long sync.
SHARE_FOR_HISTORY = 0.8


class Ledger(Protocol):
    """The recent requests to one forge, from every process."""

    def try_acquire(self, allowed: int, window: timedelta, now: datetime) -> datetime | None:
        """Records a request and returns None, or returns the time at which there will be room for one."""


class RateLimiter:
    def __init__(self, per_minute: int, clock: Clock, ledger: Ledger) -> None:
        self._per_minute, self._clock, self._ledger = per_minute, clock, ledger

    def wait(self, *, for_history: bool = False) -> None:
        allowed = max(1, int(self._per_minute * SHARE_FOR_HISTORY)) if for_history else self._per_minute
        while free_at := self._ledger.try_acquire(allowed, WINDOW, now := self._clock.now()):
            self._clock.sleep((free_at - now).total_seconds())
