"""Limits the requests a minute to a forge across all processes, and tells them what is left of its quota."""

from datetime import datetime, timedelta
from typing import Protocol

from bot.base.clock import Clock
from bot.base.quota import Quota

WINDOW = timedelta(minutes=1)
# Reading history leaves the rest of the allowance free, so that a comment need not wait behind a long sync.
SHARE_FOR_HISTORY = 0.8


class Ledger(Protocol):
    """The recent requests to one forge, from every process."""

    def try_acquire(self, allowed: int, window: timedelta, now: datetime) -> datetime | None:
        """Records a request and returns None, or returns the time at which there will be room for one."""

    def record_quota(self, quota: Quota) -> None: ...


class RateLimiter:
    def __init__(self, per_minute: int, clock: Clock, ledger: Ledger) -> None:
        self._per_minute, self._clock, self._ledger = per_minute, clock, ledger
        self._recorded: dict[tuple[str, str], Quota] = {}

    def wait(self, *, for_history: bool = False) -> None:
        allowed = max(1, int(self._per_minute * SHARE_FOR_HISTORY)) if for_history else self._per_minute
        while free_at := self._ledger.try_acquire(allowed, WINDOW, now := self._clock.now()):
            self._clock.sleep((free_at - now).total_seconds())

    def note(self, quota: Quota | None) -> None:
        """Records it in steps of a hundredth, to spare the database a write for each request."""
        if quota is None:
            return
        last = self._recorded.get(quota[:2])
        if not last or last.resets_at != quota.resets_at or abs(last.remaining - quota.remaining) * 100 >= quota.limit:
            self._recorded[quota[:2]] = quota
            self._ledger.record_quota(quota)
