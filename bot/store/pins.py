"""Answers that maintainers pinned to crashes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select, update

from bot.store.repos import Repo
from bot.store.tables import pins


@dataclass(frozen=True)
class PinnedCrash:
    fingerprint: str
    number: int
    model_format: str


def reply_for(db: Connection, sources: Sequence[Repo], fingerprint: str) -> str | None:
    """From the first of the repositories that has one."""
    query = select(pins).where(pins.c.repo_id.in_([repo.id for repo in sources]), pins.c.fingerprint == fingerprint)
    replies = {row.repo_id: row.reply for row in db.execute(query.order_by(pins.c.id))}
    return next((replies[repo.id] for repo in sources if repo.id in replies), None)


def add(db: Connection, repo: Repo, crash: PinnedCrash, reply: str, actor: str, now: datetime) -> None:
    remove(db, repo, crash.fingerprint)
    db.execute(insert(pins).values(repo_id=repo.id, reply=reply, actor=actor, pinned_at=now, **asdict(crash)))


def remove(db: Connection, repo: Repo, fingerprint: str) -> None:
    db.execute(delete(pins).filter_by(repo_id=repo.id, fingerprint=fingerprint))


def refingerprint(db: Connection, repo: Repo, crashes: Mapping[int, str], model_format: str) -> None:
    """For a change in how fingerprints are made. A pin whose fingerprint still occurs keeps it."""
    current = set(crashes.values())
    for pin in db.execute(select(pins).filter_by(repo_id=repo.id).where(pins.c.model_format != model_format)).all():
        fingerprint = pin.fingerprint if pin.fingerprint in current else crashes.get(pin.number, pin.fingerprint)
        db.execute(update(pins).filter_by(id=pin.id).values(fingerprint=fingerprint, model_format=model_format))
