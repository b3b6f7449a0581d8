"""How much of the service anonymous visitors may use. It is counted in memory, for each process."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from threading import BoundedSemaphore, Lock
from typing import NamedTuple

from bot.base.clock import Clock

WINDOW = timedelta(minutes=1)
MOST_SEARCHES_AN_ADDRESS = 30
# For all visitors together. Counting time, and not searches, also limits those whose texts are slow to read.
MOST_TIME = timedelta(seconds=10)
# Each takes one of the threads that webhooks need.
MOST_WAITING = 4


class BusyError(Exception):
    pass


class _Search(NamedTuple):
    ended: datetime
    address: str
    took: timedelta


class Allowance:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._recent = clock, deque[_Search]()
        self._waiting, self._running = BoundedSemaphore(MOST_WAITING), Lock()

    @contextmanager
    def turn(self, address: str) -> Iterator[None]:
        """Lets one search run at a time, so an answer never waits for a model behind more than one."""
        if not self._waiting.acquire(blocking=False):
            raise BusyError
        try:
            with self._running:
                started = self._clock.now()
                self._check(address, started)
                try:
                    yield
                finally:
                    self._recent.append(_Search(ended := self._clock.now(), address, ended - started))
        finally:
            self._waiting.release()

    def _check(self, address: str, now: datetime) -> None:
        while self._recent and now - self._recent[0].ended >= WINDOW:
            self._recent.popleft()
        own = sum(it.address == address for it in self._recent)
        if own >= MOST_SEARCHES_AN_ADDRESS or sum((it.took for it in self._recent), timedelta()) >= MOST_TIME:
            raise BusyError
