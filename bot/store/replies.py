"""What is known of the bot's one comment on each issue."""

from dataclasses import dataclass

from sqlalchemy import Connection, insert, select, update

from bot.store import repos
from bot.store.repos import Repo
from bot.store.tables import replies


@dataclass(frozen=True)
class Reply:
    # None when the comment was sent, but no answer said that it arrived.
    forge_id: str | None
    deleted: bool


def find(db: Connection, repo: Repo, number: int) -> Reply | None:
    row = db.execute(select(replies.c.forge_id, replies.c.deleted).filter_by(repo_id=repo.id, number=number)).first()
    return Reply(*row) if row else None


def record(db: Connection, repo: Repo, number: int, forge_id: str | None = None, *, deleted: bool = False) -> None:
    """Only ever adds to what is known: an id stays, and a deleted comment stays deleted."""
    # The sender and the comment's echo may both get here first.
    repos.lock(db, repo)
    known = find(db, repo, number)
    if known is None:
        db.execute(insert(replies).values(repo_id=repo.id, number=number, forge_id=forge_id, deleted=deleted))
    else:
        merged = {"forge_id": known.forge_id or forge_id, "deleted": known.deleted or deleted}
        db.execute(update(replies).filter_by(repo_id=repo.id, number=number).values(merged))
