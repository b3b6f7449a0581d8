"""Remembers which chat events were taken up."""

from datetime import datetime, timedelta

from sqlalchemy import delete, insert, select

from bot.store.database import Database
from bot.store.tables import chat_events

# Feishu's last retry comes after about seven hours.
KEPT_FOR = timedelta(days=1)


def claim(database: Database, app: str, event: str, now: datetime) -> bool:
    """True for the first caller only, in any process."""
    with database.writing(lock="chat events") as db:
        db.execute(delete(chat_events).where(chat_events.c.seen_at < now - KEPT_FOR))
        if db.scalar(select(chat_events.c.seen_at).filter_by(app=app, event=event)):
            return False
        db.execute(insert(chat_events).values(app=app, event=event, seen_at=now))
    return True
