"""A model's bytes, in parts. In one row, a large model would hold SQLite's write lock for seconds, or not fit."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar
from uuid import uuid4

from sqlalchemy import Connection, delete, insert, select

from bot.base.clock import Clock
from bot.store import operations
from bot.store.database import Database
from bot.store.tables import model_parts, models

Part = TypeVar("Part")

PART_BYTES = 1 << 19
# Lets waiting writers, such as webhooks, take their turn.
SECONDS_BETWEEN_PARTS = 0.02
# Until then, parts that no model names may be those of a training that is about to finish.
UNCLAIMED_KEPT = timedelta(hours=1)


def write(database: Database, content: bytes, clock: Clock) -> str:
    """Returns the key, for a model's `content_key`."""
    key = uuid4().hex
    for position in _paced(range(0, len(content), PART_BYTES), database, clock):
        data = content[position : position + PART_BYTES]
        with database.writing() as db:
            db.execute(insert(model_parts).values(key=key, position=position, written_at=clock.now(), data=data))
    return key


def read(db: Connection, key: str) -> bytes:
    return b"".join(db.scalars(select(model_parts.c.data).filter_by(key=key).order_by(model_parts.c.position)))


def prune(database: Database, clock: Clock) -> None:
    """Deletes those of dropped models, and of trainings that were killed."""
    unclaimed = select(model_parts.c.key, model_parts.c.position).where(
        model_parts.c.key.not_in(select(models.c.content_key))
    )
    with database.reading() as db:
        old = db.execute(unclaimed.where(model_parts.c.written_at < clock.now() - UNCLAIMED_KEPT)).all()
    for key, position in _paced(old, database, clock):
        with database.writing() as db:
            db.execute(delete(model_parts).filter_by(key=key, position=position))


def _paced(parts: Iterable[Part], database: Database, clock: Clock) -> Iterator[Part]:
    """Only on SQLite do writers wait for one another, and only a running service has any."""
    with database.reading() as db:
        has_rivals = database.is_sqlite and bool(operations.last_seen(db))
    for index, part in enumerate(parts):
        if index and has_rivals:
            clock.sleep(SECONDS_BETWEEN_PARTS)
        yield part
