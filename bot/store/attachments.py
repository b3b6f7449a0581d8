"""The files that reporters attached: which wait to be read, and the text of the others. No file itself is kept."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, delete, exists, func, insert, select, update

from bot.issues.attachment_links import Link
from bot.store import actions, citations, tables
from bot.store.repos import Repo
from bot.store.tables import attachments, comments, issues, suggestions
from classifier.issues import Attachment


def as_attachment(row: Any) -> Attachment:
    return Attachment(row.name, row.text, row.is_image, tuple(map(tuple, row.doubts or ())), row.link)


def add(db: Connection, repo: Repo, number: int, links: Sequence[Link], now: datetime, *, is_new: bool) -> None:
    """Queues those that are not known yet. One that waits among the old moves up if it now `is_new`."""
    of_issue, awaited = {"repo_id": repo.id, "number": number}, now if is_new else None
    known = set(db.scalars(select(attachments.c.link).filter_by(**of_issue)))
    if new := [{"link": it.target, "name": it.name, "is_image": it.is_image} for it in links if it.target not in known]:
        db.execute(insert(attachments).values(due_at=now, awaited_since=awaited, tries=0, text="", **of_issue), new)
    if is_new:
        old = update(attachments).filter_by(awaited_since=None, tries=0, **of_issue)
        db.execute(old.where(attachments.c.due_at.is_not(None)).values(awaited_since=now))


def due(db: Connection, repo: Repo, now: datetime, *, awaited: bool, with_images: bool, most: int) -> list[Row[Any]]:
    """The awaited ones come in turn, and the others from the newest issue back."""
    since = attachments.c.awaited_since
    query = (
        select(attachments).filter_by(repo_id=repo.id).where(attachments.c.due_at <= now, since.is_(None) != awaited)
    )
    query = query.order_by(since if awaited else attachments.c.number.desc(), attachments.c.id).limit(most)
    return list(db.execute(query if with_images else query.where(~attachments.c.is_image)))


def awaited_since(db: Connection, repo: Repo, number: int, *, with_images: bool) -> datetime | None:
    """Since when the issue has had a file that was not tried yet."""
    query = select(func.min(attachments.c.awaited_since)).filter_by(repo_id=repo.id, number=number, tries=0)
    moment: datetime | None = db.scalar(query if with_images else query.where(~attachments.c.is_image))
    return moment


def with_doubts(db: Connection, repo: Repo, most: int) -> list[Row[Any]]:
    query = select(attachments).filter_by(repo_id=repo.id).where(attachments.c.doubts.is_not(None))
    return list(db.execute(query.order_by(attachments.c.number.desc()).limit(most)))


def change(db: Connection, row: Row[Any], **values: Any) -> bool:
    """False if it was purged meanwhile."""
    chosen = update(attachments).filter_by(repo_id=row.repo_id, number=row.number, link=row.link)
    return bool(db.execute(chosen.values(values)).rowcount)


def drop_waiting(db: Connection, repo: Repo, number: int) -> None:
    waiting = attachments.c.due_at.is_not(None)
    db.execute(delete(attachments).filter_by(repo_id=repo.id, number=number).where(waiting))


def purge_unlinked(db: Connection, repo: Repo, numbers: Collection[int]) -> None:
    """Deletes those that the reporter's posts no longer link, and has the comments that relied on them rewritten."""
    is_its = (issues.c.repo_id == repo.id) & (issues.c.number == attachments.c.number)
    query = select(attachments, issues.c.body, issues.c.author).join(issues, is_its)
    for row in db.execute(query.where(attachments.c.repo_id == repo.id, attachments.c.number.in_(numbers))).all():
        of_issue = {"repo_id": repo.id, "number": row.number}
        in_reply = select(comments.c.id).filter_by(author=row.author, **of_issue)
        if row.link in row.body or db.scalar(
            select(exists(in_reply.where(comments.c.body.contains(row.link, autoescape=True))))
        ):
            continue
        db.execute(delete(attachments).filter_by(id=row.id))
        if row.text:
            citations.purge_lost_evidence(db, repo, row.number, row.text)
            _retract(db, of_issue, row.name)


def _retract(db: Connection, of_issue: dict[str, int], name: str) -> None:
    answered = update(suggestions).filter_by(**of_issue).where(suggestions.c.answer["attachment"].as_string() == name)
    if db.execute(answered.values(answer=None, undo=None, wanted_at=suggestions.c.answered_at)).rowcount:
        log = tables.actions.c
        is_its = (log.repo_id == of_issue["repo_id"]) & (log.number == of_issue["number"])
        actions.purge(db, is_its & log.kind.in_(actions.SPEAKING_KINDS))
