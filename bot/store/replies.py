"""What is known of the bot's one comment on each issue."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, insert, select, update

from bot.store import comments, repos
from bot.store.repos import Repo
from bot.store.tables import replies


@dataclass(frozen=True)
class Reply:
    repo_id: int
    number: int
    # None when the comment was sent, but no answer said that it arrived.
    forge_id: str | None
    deleted: bool
    sent_at: datetime | None
    in_doubt_until: datetime | None
    votes_read_at: datetime | None
    replaced_id: str | None


def find(db: Connection, repo: Repo, number: int) -> Reply | None:
    row = db.execute(select(replies).filter_by(repo_id=repo.id, number=number)).first()
    return Reply(*row) if row else None


def record(db: Connection, repo: Repo, number: int, forge_id: str | None = None, *, deleted: bool = False) -> None:
    """Records the comment. A known id is never replaced, and a deleted comment stays deleted."""
    # The sender and the comment's own webhook may both get here first.
    repos.lock(db, repo)
    if forge_id:
        comments.forget(db, repo, number, forge_id)
    if not (known := find(db, repo, number)):
        db.execute(insert(replies).values(repo_id=repo.id, number=number, forge_id=forge_id, deleted=deleted))
    elif not (forge_id and forge_id == known.replaced_id):
        change(db, repo, number, forge_id=known.forge_id or forge_id, deleted=known.deleted or deleted)


def claim_sending(db: Connection, repo: Repo, number: int, seen: Reply | None, now: datetime, until: datetime) -> bool:
    """Marks the comment as being sent. False if its row has changed since `seen`, as when another worker sends it."""
    repos.lock(db, repo)
    if find(db, repo, number) != seen:
        return False
    record(db, repo, number)
    change(db, repo, number, sent_at=now, in_doubt_until=until)
    return True


def put_aside(db: Connection, repo: Repo, number: int, forge_id: str) -> None:
    """Forgets a comment that the bot is about to delete, so that the deletion is not taken for a person's."""
    change(db, repo, number, replaced_id=forge_id, forge_id=None, in_doubt_until=None)


def change(db: Connection, repo: Repo, number: int, **values: Any) -> None:
    db.execute(update(replies).filter_by(repo_id=repo.id, number=number).values(values))


def posting_times(db: Connection, repo: Repo, since: datetime) -> list[datetime]:
    """When the comments since then were first posted, the latest first."""
    query = select(replies.c.sent_at).filter_by(repo_id=repo.id).where(replies.c.forge_id.is_not(None))
    return list(db.scalars(query.where(replies.c.sent_at > since).order_by(replies.c.sent_at.desc())))


def with_stale_votes(db: Connection, repo: Repo, sent_after: datetime, read_before: datetime, most: int) -> list[Reply]:
    read_at = replies.c.votes_read_at
    query = select(replies).filter_by(repo_id=repo.id, deleted=False).where(replies.c.forge_id.is_not(None))
    # A young comment is read at every sync, as that is when its reporter would object to it.
    is_stale = read_at.is_(None) | (read_at < read_before) | (replies.c.sent_at >= read_before)
    query = query.where(replies.c.sent_at > sent_after, is_stale)
    return [Reply(*row) for row in db.execute(query.order_by(read_at.nulls_first()).limit(most))]
