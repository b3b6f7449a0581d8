"""Each worker records that it is alive, and takes over the jobs of those that stop doing so."""

import logging
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from threading import Thread
from typing import Self
from uuid import uuid4

from bot.base.clock import Clock
from bot.store import operations
from bot.store.database import Database
from bot.store.set_aside import DATABASE_OUTAGE

log = logging.getLogger(__name__)
BEAT_SECONDS = 5
DEAD_AFTER = timedelta(seconds=20)


class Heartbeat:
    def __init__(self, database: Database, clock: Clock) -> None:
        self.worker = f"{socket.gethostname()}-{os.getpid()}-{uuid4().hex[:8]}"
        self.take_over: Callable[[str], object] | None = None
        # Webhooks that were refused while the database was down may never be sent again.
        self.after_outage: Callable[[], None] = lambda: None
        self._database, self._clock = database, clock
        self._last_outage: datetime | None = None

    @contextmanager
    def beating(self) -> Iterator[Self]:
        """The first beat comes before the worker holds a job. The last lets another take over at once."""
        self._beat()
        thread = Thread(target=self._keep_beating, name="heartbeat", daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self._clock.stopping.set()
            thread.join(BEAT_SECONDS)
            with suppress(*DATABASE_OUTAGE), self._database.writing() as db:
                operations.beat(db, self.worker, self._clock.now() - DEAD_AFTER)

    def _keep_beating(self) -> None:
        is_down = False
        while not self._clock.stopping.wait(BEAT_SECONDS):
            try:
                self._beat()
                if is_down:
                    self.after_outage()
                is_down = False
            except Exception as error:
                self._last_outage, is_down = self._clock.now(), True
                log.warning("The heartbeat failed: %s", getattr(error, "orig", error))

    def _beat(self) -> None:
        now = self._clock.now()
        with self._database.writing() as db:
            operations.beat(db, self.worker, now)
            last_seen = operations.last_seen(db)
        # After an outage of the database everyone looks dead, until all have had time to beat again.
        if self.take_over is None or (self._last_outage and now - self._last_outage < DEAD_AFTER):
            return
        for worker in (worker for worker, seen in last_seen.items() if now - seen > DEAD_AFTER):
            log.info("Taking over the jobs of the worker %s.", worker)
            self.take_over(worker)
            with self._database.writing() as db:
                operations.forget(db, worker)
