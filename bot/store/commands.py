"""The comments that hold commands. Each is run once, however often it is delivered or synced."""

from datetime import datetime

from sqlalchemy import Connection, delete, insert, select, update

from bot.issues.command_syntax import PREFIX
from bot.store.repos import Repo
from bot.store.tables import commands, comments


def add(db: Connection, repo: Repo, number: int, comment_id: str) -> None:
    if not db.execute(select(commands).filter_by(repo_id=repo.id, comment_id=comment_id)).first():
        db.execute(insert(commands).values(repo_id=repo.id, comment_id=comment_id, number=number, handled=False))


def add_synced(db: Connection, repo: Repo, posted_after: datetime) -> None:
    """Adds the commands that a sync found, but not edited ones, as a sync cannot tell who edited them."""
    query = select(comments).filter_by(repo_id=repo.id, mirrored_by=None).where(comments.c.created_at >= posted_after)
    for row in db.execute(query.where(comments.c.body.contains(PREFIX))).all():
        if row.forge_id and row.updated_at in (None, row.created_at):
            add(db, repo, row.number, row.forge_id)


def unhandled(db: Connection, repo: Repo) -> list[tuple[int, str]]:
    """The issue and the comment of each, oldest first."""
    query = select(commands.c.number, commands.c.comment_id).filter_by(repo_id=repo.id, handled=False)
    return sorted(((row.number, row.comment_id) for row in db.execute(query)), key=lambda row: (len(row[1]), row[1]))


def finish(db: Connection, repo: Repo, comment_id: str) -> None:
    db.execute(update(commands).filter_by(repo_id=repo.id, comment_id=comment_id).values(handled=True))


def forget(db: Connection, repo: Repo, comment_id: str) -> None:
    db.execute(delete(commands).filter_by(repo_id=repo.id, comment_id=comment_id))
