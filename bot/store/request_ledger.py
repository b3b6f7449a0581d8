"""The last minute's requests to each forge, so that all processes share its rate budget."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, insert, select

from bot.store.database import Database
from bot.store.tables import forge_requests


@dataclass(frozen=True)
class RequestLedger:
    database: Database
    forge: str

    def try_acquire(self, allowed: int, window: timedelta, now: datetime) -> datetime | None:
        sent_at, ours = forge_requests.c.sent_at, forge_requests.c.forge == self.forge
        with self.database.writing(lock=f"requests to {self.forge}") as db:
            db.execute(delete(forge_requests).where(ours, sent_at <= now - window))
            newest_first = select(sent_at).where(ours).order_by(sent_at.desc())
            in_the_way: datetime | None = db.scalar(newest_first.offset(allowed - 1).limit(1))
            if in_the_way:
                return in_the_way + window
            db.execute(insert(forge_requests).values(forge=self.forge, sent_at=now))
        return None
