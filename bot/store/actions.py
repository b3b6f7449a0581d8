"""The action log: everything that the bot means to do on a forge or in chat, did, or held back."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Literal, Protocol, get_args

from sqlalchemy import ColumnElement, Connection, case, exists, func, insert, select, update

from bot.store.repos import Repo
from bot.store.tables import actions

# A question is a comment that asks the reporter for something, whatever else it says.
SPEAKING_KINDS = ("comment", "question")
COMMENT_KINDS = (*SPEAKING_KINDS, "withdrawal")
# "held" waits for approval; "shadow" was decided in shadow mode; "dropped" was overtaken or ruled out.
Status = Literal["pending", "held", "done", "failed", "shadow", "dropped"]
UNSENT = ("pending", "held", "failed")
Progress = Literal["queued", "retrying", "failed"]
PURGED = ""
ALERT = "alert"
# In place of the number, for an alert about the repository as a whole.
NO_ISSUE = -1
IS_RETRYING = (actions.c.status == "pending") & (actions.c.attempts > 0)
NEEDS_ATTENTION = actions.c.status.in_(("held", "failed")) | IS_RETRYING


class Payload(Protocol):
    """What is stored of a handler in `bot.actions`."""

    kind: ClassVar[str]

    @property
    def content(self) -> str: ...


@dataclass(frozen=True)
class Action:
    id: int
    repo_id: int
    number: int
    kind: str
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

    @property
    def issue_number(self) -> int | None:
        return None if self.number == NO_ISSUE else self.number


@dataclass(frozen=True)
class Cause:
    """What led to an action: a person, a delivery, or neither."""

    asked_at: datetime
    decided_at: datetime
    actor: str | None = None
    delivery: str | None = None


def add(
    db: Connection,
    repo: Repo,
    number: int,
    payload: Payload,
    status: Status,
    cause: Cause,
    due_at: datetime | None = None,
) -> int:
    values: dict[str, Any] = {"repo_id": repo.id, "number": number, "kind": payload.kind, "content": payload.content}
    values |= {
        "status": status,
        "attempts": 0,
        "actor": cause.actor,
        "delivery": cause.delivery,
        "asked_at": cause.asked_at,
    }
    row = insert(actions).values(created_at=cause.decided_at, due_at=due_at or cause.decided_at, **values)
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
    """Updates the action, and returns False if its status has changed since it was read."""
    return bool(db.execute(update(actions).filter_by(id=action.id, status=action.status).values(values)).rowcount)


def finish(db: Connection, action: Action, status: Status, reason: str | None, now: datetime) -> None:
    """Records the outcome, even if a newer answer dropped the action while its request was under way."""
    values = {"status": status, "reason": reason, "attempts": action.attempts + 1, "finished_at": now}
    db.execute(update(actions).filter_by(id=action.id).values(values))


def postpone_all(db: Connection, repo: Repo, until: datetime) -> None:
    pending = update(actions).filter_by(repo_id=repo.id, status="pending")
    db.execute(pending.where(actions.c.kind != ALERT, actions.c.due_at < until).values(due_at=until))


def on_issue(db: Connection, repo: Repo, number: int) -> list[Action]:
    query = select(actions).filter_by(repo_id=repo.id, number=number).order_by(actions.c.id)
    return [Action(*row) for row in db.execute(query)]


def progress(db: Connection, repo: Repo, numbers: Iterable[int]) -> dict[int, Progress]:
    """For each issue with an action that has not reached the forge, the state of the one that fares worst."""
    state = case((actions.c.status == "failed", 2), (IS_RETRYING, 1), else_=0)
    query = select(actions.c.number, func.max(state)).filter_by(repo_id=repo.id).group_by(actions.c.number)
    query = query.where(actions.c.kind != ALERT)
    rows = db.execute(query.where(actions.c.number.in_(numbers), actions.c.status.in_(("pending", "failed"))))
    return {number: get_args(Progress)[worst] for number, worst in rows}


def being_closed(db: Connection, repo: Repo) -> set[int]:
    return set(db.scalars(select(actions.c.number).filter_by(repo_id=repo.id, kind="close", status="pending")))


def comments_on(db: Connection, repo: Repo, number: int) -> list[Action]:
    return [action for action in on_issue(db, repo, number) if action.kind in COMMENT_KINDS]


def questions_asked(db: Connection, repo: Repo, number: int) -> list[Action]:
    return [action for action in comments_on(db, repo, number) if (action.kind, action.status) == ("question", "done")]


def question_stands(db: Connection, repo: Repo, number: int) -> bool:
    return [action.kind for action in comments_on(db, repo, number) if action.status == "done"][-1:] == ["question"]


def alike_since(db: Connection, repo: Repo | None, payload: Payload, since: datetime) -> list[Action]:
    """Those with the same payload, oldest first. With no `repo`, in any."""
    query = select(actions).filter_by(kind=payload.kind, content=payload.content).where(actions.c.created_at >= since)
    return [Action(*row) for row in db.execute((query.filter_by(repo_id=repo.id) if repo else query).order_by("id"))]


def alerts_sent_since(db: Connection, since: datetime) -> list[str]:
    """Their payloads, from every repository."""
    sent = select(actions.c.content).filter_by(kind=ALERT, status="done")
    return list(db.scalars(sent.where(actions.c.finished_at > since)))


def last_held_at(db: Connection, repo: Repo) -> datetime | None:
    newest: datetime | None = db.scalar(
        select(func.max(actions.c.created_at)).filter_by(repo_id=repo.id, status="held")
    )
    return newest


def held_numbers(db: Connection, repo: Repo) -> list[int]:
    held = select(actions.c.number).filter_by(repo_id=repo.id, status="held")
    return list(db.scalars(held.distinct().order_by(actions.c.number)))


def next_pending(db: Connection, repo: Repo) -> Action | None:
    query = select(actions).filter_by(repo_id=repo.id, status="pending").order_by(actions.c.due_at, actions.c.id)
    row = db.execute(query.limit(1)).first()
    return Action(*row) if row else None


def issues_first_answered(db: Connection, repo: Repo, since: datetime) -> int:
    """Counts the issues that got their first comment since then. Edits notify nobody, and are not counted."""
    older = actions.alias()
    answered_before = exists().where(
        older.c.repo_id == repo.id,
        older.c.number == actions.c.number,
        older.c.kind.in_(SPEAKING_KINDS),
        older.c.created_at < since,
    )
    query = select(func.count(actions.c.number.distinct())).filter_by(repo_id=repo.id)
    return (
        db.scalar(query.where(actions.c.kind.in_(SPEAKING_KINDS), actions.c.created_at >= since, ~answered_before)) or 0
    )


def purge_on(db: Connection, repo: Repo, number: int) -> None:
    purge(db, (actions.c.repo_id == repo.id) & (actions.c.number == number))


def purge(db: Connection, chosen: ColumnElement[bool]) -> None:
    unsent = update(actions).where(chosen, actions.c.status.not_in(("done", "shadow", "dropped")))
    db.execute(unsent.values(status="dropped", reason="text that it relied on was deleted"))
    db.execute(update(actions).where(chosen, actions.c.kind.in_(SPEAKING_KINDS)).values(content=PURGED))
