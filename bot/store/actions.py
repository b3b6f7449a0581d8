"""The action log: everything that the bot means to do on a forge, did, or held back."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, exists, func, insert, select, update

from bot.store.repos import Repo
from bot.store.tables import actions

# A withdrawal rewrites a posted comment that no longer holds, and is never posted as a new one.
Kind = Literal["comment", "withdrawal", "label", "unlabel"]
COMMENT_KINDS = ("comment", "withdrawal")
# "held" waits for approval; "shadow" was decided in shadow mode; "dropped" was overtaken or ruled out.
Status = Literal["pending", "held", "done", "failed", "shadow", "dropped"]
WAITING_FOR_A_PERSON = ("held", "failed")
UNSENT = ("pending", *WAITING_FOR_A_PERSON)
PURGED = ""


@dataclass(frozen=True)
class Action:
    id: int
    repo_id: int
    number: int
    kind: Kind
    content: str
    status: Status
    reason: str | None
    attempts: int
    actor: str | None
    delivery: str | None
    asked_at: datetime
    created_at: datetime
    due_at: datetime
    finished_at: datetime | None


@dataclass(frozen=True)
class Cause:
    """What led to an action: a person, a delivery, or neither."""

    asked_at: datetime
    decided_at: datetime
    actor: str | None = None
    delivery: str | None = None


def add(db: Connection, repo: Repo, number: int, kind: Kind, content: str, status: Status, cause: Cause) -> int:
    values: dict[str, Any] = {
        "repo_id": repo.id,
        "number": number,
        "kind": kind,
        "content": content,
        "status": status,
        "attempts": 0,
    }
    values |= {"actor": cause.actor, "delivery": cause.delivery, "asked_at": cause.asked_at}
    row = insert(actions).values(created_at=cause.decided_at, due_at=cause.decided_at, **values)
    return int(db.execute(row.returning(actions.c.id)).scalar_one())


def find(db: Connection, repo: Repo, action_id: int) -> Action | None:
    row = db.execute(select(actions).filter_by(repo_id=repo.id, id=action_id)).first()
    return Action(*row) if row else None


def drop_unsent(db: Connection, unsent: Iterable[Action], reason: str, now: datetime) -> None:
    for action in unsent:
        if action.status in UNSENT:
            change(db, action, status="dropped", reason=reason, finished_at=now)


def must_retract(db: Connection, repo: Repo, number: int) -> bool:
    """Whether the comment that stands on the issue relies on text that was deleted since."""
    posted = [a for a in on_issue(db, repo, number) if a.kind in COMMENT_KINDS and a.status == "done"]
    return bool(posted) and posted[-1].content == PURGED


def change(db: Connection, action: Action, **values: Any) -> bool:
    """False when someone else has moved the action on since it was read."""
    return bool(db.execute(update(actions).filter_by(id=action.id, status=action.status).values(values)).rowcount)


def finish(db: Connection, action: Action, status: Status, reason: str | None, now: datetime) -> None:
    """What was sent is logged as sent, even if a newer answer dropped it while the request was under way."""
    values = {"status": status, "reason": reason, "attempts": action.attempts + 1, "finished_at": now}
    db.execute(update(actions).filter_by(id=action.id).values(values))


def postpone_all(db: Connection, repo: Repo, until: datetime) -> None:
    pending = update(actions).filter_by(repo_id=repo.id, status="pending")
    db.execute(pending.where(actions.c.due_at < until).values(due_at=until))


def on_issue(db: Connection, repo: Repo, number: int) -> list[Action]:
    query = select(actions).filter_by(repo_id=repo.id, number=number).order_by(actions.c.id)
    return [Action(*row) for row in db.execute(query)]


def next_pending(db: Connection, repo: Repo) -> Action | None:
    query = select(actions).filter_by(repo_id=repo.id, status="pending").order_by(actions.c.due_at, actions.c.id)
    row = db.execute(query.limit(1)).first()
    return Action(*row) if row else None


def issues_first_answered(db: Connection, repo: Repo, since: datetime) -> int:
    """Edits to older comments notify nobody, so they are not counted."""
    older = actions.alias()
    answered_before = exists().where(
        older.c.repo_id == repo.id,
        older.c.number == actions.c.number,
        older.c.kind == "comment",
        older.c.created_at < since,
    )
    query = select(func.count(actions.c.number.distinct())).filter_by(repo_id=repo.id, kind="comment")
    return db.scalar(query.where(actions.c.created_at >= since, ~answered_before)) or 0


def purge_on(db: Connection, repo: Repo, number: int) -> None:
    purge(db, (actions.c.repo_id == repo.id) & (actions.c.number == number))


def purge(db: Connection, chosen: ColumnElement[bool]) -> None:
    unsent = update(actions).where(chosen, actions.c.status.not_in(("done", "shadow", "dropped")))
    db.execute(unsent.values(status="dropped", reason="text that it relied on was deleted"))
    db.execute(update(actions).where(chosen, actions.c.kind == "comment").values(content=PURGED))
