"""Webhook deliveries, kept from the moment they are acknowledged."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select, update
from sqlalchemy.dialects import postgresql, sqlite

from bot.store.repos import Repo
from bot.store.tables import events

# One issue is answered after each batch, so a small one keeps comments flowing under load.
BATCH = 20
_ADD_IF_NEW = {
    "sqlite": sqlite.insert(events).on_conflict_do_nothing().returning(events.c.repo_id, events.c.delivery),
    "postgresql": postgresql.insert(events).on_conflict_do_nothing().returning(events.c.repo_id, events.c.delivery),
}


class NewEvent(NamedTuple):
    repo_id: int
    delivery: str
    kind: str
    payload: str


@dataclass(frozen=True)
class StoredEvent:
    id: int
    delivery: str
    payload: str
    received_at: datetime


def add(db: Connection, arrived: Sequence[NewEvent], now: datetime) -> list[bool]:
    """Stores the events in one round trip, and says of each whether it is new, and no redelivery."""
    rows = [event._asdict() | {"received_at": now} for event in arrived]
    added = {tuple(row): True for row in db.execute(_ADD_IF_NEW[db.dialect.name], rows)} if rows else {}
    return [added.pop((event.repo_id, event.delivery), False) for event in arrived]


def unhandled(db: Connection, repo: Repo) -> list[StoredEvent]:
    """The oldest batch of events that wait."""
    query = select(*events.c["id", "delivery", "payload", "received_at"]).filter_by(repo_id=repo.id, handled_at=None)
    return [StoredEvent(*row) for row in db.execute(query.order_by(events.c.id).limit(BATCH))]


def finish(db: Connection, event: StoredEvent, now: datetime, error: str | None = None) -> None:
    db.execute(update(events).filter_by(id=event.id).values(handled_at=now, payload=None, error=error))


def prune(db: Connection, handled_before: datetime) -> None:
    db.execute(delete(events).where(events.c.handled_at < handled_before))


def last_received(db: Connection, repo: Repo) -> datetime | None:
    moment: datetime | None = db.scalar(select(func.max(events.c.received_at)).filter_by(repo_id=repo.id))
    return moment
