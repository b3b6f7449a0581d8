"""Workers say that they are alive, and take over from those that fall silent."""

import logging
import os
import socket
from collections.abc import Callable
from datetime import datetime, timedelta
from uuid import uuid4

from sqlalchemy.exc import DBAPIError

from bot.base.clock import Clock
from bot.store import operations
from bot.store.database import Database

log = logging.getLogger(__name__)
BEAT_SECONDS = 3
DEAD_AFTER = timedelta(seconds=20)


class Heartbeat:
    def __init__(self, database: Database, clock: Clock) -> None:
        self.worker = f"{socket.gethostname()}-{os.getpid()}-{uuid4().hex[:8]}"
        self._database, self._clock = database, clock
        self._last_outage: datetime | None = None

    def beat(self, take_over: Callable[[str], object] | None) -> None:
        now = self._clock.now()
        try:
            with self._database.writing() as db:
                operations.beat(db, self.worker, now)
                last_seen = operations.last_seen(db)
            # After an outage of the database everyone looks dead, until all have had time to beat again.
            if take_over is None or (self._last_outage and now - self._last_outage < DEAD_AFTER):
                return
            for worker in (worker for worker, seen in last_seen.items() if now - seen > DEAD_AFTER):
                log.info("Taking over the jobs of the worker %s.", worker)
                take_over(worker)
                with self._database.writing() as db:
                    operations.forget(db, worker)
        except DBAPIError as error:
            self._last_outage = now
            log.warning("The database cannot be reached: %s", error.orig)

    def resign(self) -> None:
        """Lets the next worker take over at once."""
        with self._database.writing() as db:
            operations.beat(db, self.worker, self._clock.now() - DEAD_AFTER)
