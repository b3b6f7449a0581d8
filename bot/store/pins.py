"""Answers that maintainers pinned to crashes."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select, update

from bot.store.repos import Repo
from bot.store.tables import pins


def reply_for(db: Connection, sources: Sequence[Repo], fingerprint: str) -> str | None:
    """From the first of the repositories that has one."""
    query = select(pins).where(pins.c.repo_id.in_([repo.id for repo in sources]), pins.c.fingerprint == fingerprint)
    replies = {row.repo_id: row.reply for row in db.execute(query.order_by(pins.c.id))}
    return next((replies[repo.id] for repo in sources if repo.id in replies), None)


def add(db: Connection, repo: Repo, fingerprint: str, number: int, reply: str, actor: str, now: datetime) -> None:
    remove(db, repo, fingerprint)
    values = {"fingerprint": fingerprint, "number": number, "reply": reply, "actor": actor, "pinned_at": now}
    db.execute(insert(pins).values(repo_id=repo.id, **values))


def remove(db: Connection, repo: Repo, fingerprint: str) -> None:
    db.execute(delete(pins).filter_by(repo_id=repo.id, fingerprint=fingerprint))


def refingerprint(db: Connection, repo: Repo, crashes: Mapping[int, str]) -> None:
    """For a change in how fingerprints are made. A pin whose fingerprint still occurs is left alone."""
    current = set(crashes.values())
    for pin in db.execute(select(pins).filter_by(repo_id=repo.id)).all():
        if pin.fingerprint not in current and pin.number in crashes:
            db.execute(update(pins).filter_by(id=pin.id).values(fingerprint=crashes[pin.number]))
