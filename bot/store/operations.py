"""Which workers are alive, how long work waits, and how often each forge has failed."""

from datetime import datetime

from sqlalchemy import Connection, delete, func, insert, select, update

from bot.store.actions import ALERT, SPEAKING_KINDS
from bot.store.database import Database
from bot.store.repos import Repo
from bot.store.tables import actions, events, forge_errors, suggestions, workers


def beat(db: Connection, worker: str, now: datetime) -> None:
    if not db.execute(update(workers).filter_by(id=worker).values(seen_at=now)).rowcount:
        db.execute(insert(workers).values(id=worker, seen_at=now))


def last_seen(db: Connection) -> dict[str, datetime]:
    return {row.id: row.seen_at for row in db.execute(select(workers))}


def forget(db: Connection, worker: str) -> None:
    db.execute(delete(workers).filter_by(id=worker))


def oldest_waiting(db: Connection, repo: Repo) -> dict[str, datetime | None]:
    oldest = {
        "events": select(func.min(events.c.received_at)).filter_by(handled_at=None),
        "answers": select(func.min(suggestions.c.wanted_at)).filter_by(backlog=False),
        "actions": select(func.min(actions.c.created_at)).filter_by(status="pending").where(actions.c.kind != ALERT),
    }
    return {queue: db.scalar(query.filter_by(repo_id=repo.id)) for queue, query in oldest.items()}


def seconds_to_comment(db: Connection, repo: Repo, since: datetime) -> list[float]:
    """Of the comments that waited for no person."""
    query = select(actions.c.asked_at, actions.c.finished_at).where(actions.c.created_at >= since)
    query = query.where(actions.c.kind.in_(SPEAKING_KINDS))
    rows = db.execute(query.filter_by(repo_id=repo.id, status="done", actor=None))
    return [(finished - asked).total_seconds() for asked, finished in rows]


def forge_error_totals(db: Connection) -> list[tuple[str, str, int]]:
    return [(row.forge, row.kind, row.total) for row in db.execute(select(forge_errors))]


def count_forge_error(database: Database, forge: str, error: Exception) -> None:
    key = {"forge": forge, "kind": type(error).__name__}
    with database.writing(lock="forge errors") as db:
        if not db.execute(update(forge_errors).filter_by(**key).values(total=forge_errors.c.total + 1)).rowcount:
            db.execute(insert(forge_errors).values(total=1, **key))
