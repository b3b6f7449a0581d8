"""The action log: everything that the bot means to do on a forge or in chat, did, or held back.

The other tables hold what the forge has. What is still owed to it stands here, and nowhere else.
"""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Literal, Protocol, get_args

from sqlalchemy import ColumnElement, Connection, case, exists, func, insert, select, update

from bot.store.repos import Repo
from bot.store.tables import actions, suggestions

# A question is a comment that asks the reporter for something, whatever else it says.
SPEAKING_KINDS = ("comment", "question")
# These write the bot's one standing comment. A signed comment is a further one, in a maintainer's name.
COMMENT_KINDS = (*SPEAKING_KINDS, "withdrawal")
REPLY = "signed comment"
SIGNED_KINDS = (REPLY, "closing comment")
LABEL_KINDS = ("label", "unlabel")
TAKE_BACK = "take back"
# "held" waits for approval; "shadow" was decided in shadow mode; "dropped" was overtaken or ruled out.
Status = Literal["pending", "held", "done", "failed", "shadow", "dropped"]
UNSENT = ("pending", "held", "failed")
Progress = Literal["queued", "retrying", "failed"]
PURGED = ""
DISCARDED = "discarded"
ALERT = "alert"
# In place of the number, for an alert about the repository as a whole.
NO_ISSUE = -1
IS_RETRYING = (actions.c.status == "pending") & (actions.c.attempts > 0)
NEEDS_ATTENTION = actions.c.status.in_(("held", "failed")) | IS_RETRYING
# What a new answer to the issue may replace.
IS_FROM_ANSWER = actions.c.kind.in_(SPEAKING_KINDS) | ((actions.c.kind == "label") & actions.c.actor.is_(None))
_OTHER = actions.alias("other")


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
    follows: int | None
    tried_at: datetime | None
    forge_id: str | None

    @property
    def may_have_arrived(self) -> bool:
        return self.status == "done" or bool(self.tried_at)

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
    follows: int | None = None,
) -> int:
    values: dict[str, Any] = {"repo_id": repo.id, "number": number, "kind": payload.kind, "content": payload.content}
    values |= {
        "status": status,
        "attempts": 0,
        "actor": cause.actor,
        "delivery": cause.delivery,
        "asked_at": cause.asked_at,
        "follows": follows,
    }
    row = insert(actions).values(created_at=cause.decided_at, due_at=due_at or cause.decided_at, **values)
    return int(db.execute(row.returning(actions.c.id)).scalar_one())


def find(db: Connection, repo: Repo, action_id: int) -> Action | None:
    row = db.execute(select(actions).filter_by(repo_id=repo.id, id=action_id)).first()
    return Action(*row) if row else None


def drop_unsent(db: Connection, unsent: Iterable[Action], reason: str, now: datetime) -> None:
    """Drops those of the actions that are not sent yet, and all that follow them."""
    for action in unsent:
        if action.status in UNSENT and change(db, action, status="dropped", reason=reason, finished_at=now):
            followers = select(actions).filter_by(repo_id=action.repo_id, number=action.number, follows=action.id)
            drop_unsent(db, [Action(*row) for row in db.execute(followers)], reason, now)


def must_retract(db: Connection, repo: Repo, number: int) -> bool:
    """Whether the comment that stands on the issue relies on text that was deleted since."""
    posted = posted_comments(db, repo, number)
    return bool(posted) and posted[-1].content == PURGED


def change(db: Connection, action: Action, **values: Any) -> bool:
    """Updates the action, and returns False if its status has changed since it was read."""
    return bool(db.execute(update(actions).filter_by(id=action.id, status=action.status).values(values)).rowcount)


def end_try(db: Connection, action: Action, tried_at: datetime | None, **outcome: Any) -> None:
    """Records how a try went. An action that was dropped meanwhile stays so, unless the try went through.

    Even then a discarded comment does not count as posted, as it is about to be taken back.
    """
    this, is_open = update(actions).filter_by(id=action.id), actions.c.status == "pending"
    if outcome.get("status") == "done":
        is_open |= actions.c.kind.not_in((*COMMENT_KINDS, *SIGNED_KINDS)) | actions.c.reason.is_distinct_from(DISCARDED)
    db.execute(this.values(tried_at=tried_at))
    db.execute(this.where(is_open).values(outcome))


def set_forge_id(db: Connection, action: Action, forge_id: str) -> None:
    db.execute(update(actions).filter_by(id=action.id).values(forge_id=forge_id))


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


def owed(db: Connection, repo: Repo, kinds: Collection[str], numbers: Collection[int] | None = None) -> list[Action]:
    """The actions of these kinds that are on their way, oldest first. One that follows a failed action is not."""
    is_stuck = exists().where(_OTHER.c.id == actions.c.follows, _OTHER.c.status.not_in(("pending", "done")))
    query = select(actions).filter_by(repo_id=repo.id, status="pending").where(actions.c.kind.in_(kinds), ~is_stuck)
    query = query if numbers is None else query.where(actions.c.number.in_(numbers))
    return [Action(*row) for row in db.execute(query.order_by(actions.c.id))]


def being_closed(db: Connection, repo: Repo) -> set[int]:
    return {action.number for action in owed(db, repo, ["close"])}


def being_taken_back(db: Connection, repo: Repo) -> list[Action]:
    ids = [json.loads(action.content)["action_id"] for action in owed(db, repo, [TAKE_BACK])]
    return [Action(*row) for row in db.execute(select(actions).where(actions.c.id.in_(ids)))] if ids else []


def on_label(db: Connection, repo: Repo, number: int, name: str) -> list[Action]:
    return [action for action in on_issue(db, repo, number) if action.kind in LABEL_KINDS and action.content == name]


def comments_on(db: Connection, repo: Repo, number: int) -> list[Action]:
    return [action for action in on_issue(db, repo, number) if action.kind in COMMENT_KINDS]


def posted_comments(db: Connection, repo: Repo, number: int) -> list[Action]:
    """Each text that the standing comment has had. The last is the one that it has now."""
    return [action for action in comments_on(db, repo, number) if action.status == "done"]


def questions_asked(db: Connection, repo: Repo, number: int) -> list[Action]:
    return [action for action in posted_comments(db, repo, number) if action.kind == "question"]


def question_stands(db: Connection, repo: Repo, number: int) -> bool:
    return [action.kind for action in posted_comments(db, repo, number)[-1:]] == ["question"]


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
    """The one that is due first, of those that wait neither for another action nor for their issue's new answer."""
    is_earlier = (_OTHER.c.id < actions.c.id) & (_OTHER.c.status == "pending")
    are_both_comments = _OTHER.c.kind.in_(COMMENT_KINDS) & actions.c.kind.in_(COMMENT_KINDS)
    is_followed = (_OTHER.c.id == actions.c.follows) & _OTHER.c.status.in_(UNSENT)
    waits_for_another = exists().where(
        _OTHER.c.repo_id == repo.id,
        _OTHER.c.number == actions.c.number,
        is_followed | (is_earlier & (are_both_comments | (_OTHER.c.kind == TAKE_BACK))),
    )
    may_be_outdated = exists().where(
        suggestions.c.repo_id == repo.id,
        suggestions.c.number == actions.c.number,
        suggestions.c.wanted_at.is_not(None),
        IS_FROM_ANSWER,
    )
    query = select(actions).filter_by(repo_id=repo.id, status="pending").where(~waits_for_another, ~may_be_outdated)
    row = db.execute(query.order_by(actions.c.due_at, actions.c.number, actions.c.id).limit(1)).first()
    return Action(*row) if row else None


def purge_on(db: Connection, repo: Repo, number: int) -> None:
    purge(db, (actions.c.repo_id == repo.id) & (actions.c.number == number))


def purge(db: Connection, chosen: ColumnElement[bool]) -> None:
    unsent = update(actions).where(chosen, actions.c.status.not_in(("done", "shadow", "dropped")))
    db.execute(unsent.values(status="dropped", reason="text that it relied on was deleted"))
    has_text = actions.c.kind.in_((*SPEAKING_KINDS, *SIGNED_KINDS))
    db.execute(update(actions).where(chosen, has_text).values(content=PURGED))
