"""Takes back a maintainer's last decision on an issue: its feedback, labels, reply, close and change to the comment."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection

from bot.actions.closing import Close
from bot.actions.kinds import TakeBack, cancel, load
from bot.actions.label import order_label
from bot.actions.planning import Planner
from bot.answer.storage import to_stored
from bot.decision import Skip
from bot.feedback.maintainer import Maintainer
from bot.store import actions, citations, feedback, issue_labels, issues, suggestions
from bot.store.actions import COMMENT_KINDS, DISCARDED, LABEL_KINDS, UNSENT, Action, Cause, Status
from bot.store.feedback import Actor, Kind, Outcome
from classifier.traces import read

UNDONE = "the decision was undone"


class Snapshot(BaseModel):
    """How an issue stood before a decision."""

    given: list[tuple[Kind, str, Outcome, str | None, datetime]]
    # The labels that it had or was owed, and whether each was the bot's alone.
    labels: dict[str, bool]
    confirmed_original: int | None
    answer: dict[str, Any] | None
    silence: str | None
    backlog: bool
    reviewed_at: datetime | None
    action_statuses: dict[int, Status]
    # Of what people had decided right after it. If that differs now, someone has decided since.
    digest: str = ""


@contextmanager
def undoable(by: Maintainer, number: int) -> Iterator[Connection]:
    """Make one change of all that is decided inside, and let `undo` take it back."""
    with by.transaction() as db:
        before = _snapshot(db, by, number)
        yield db
        if before:
            before.digest = _digest(db, by, number)
            suggestions.change(db, by.repo, number, undo=before.model_dump(mode="json"))


def undo(by: Maintainer, number: int) -> bool:
    """Take back the last decision. If there is none, or anyone has decided since, only put the issue back."""
    with by.transaction() as db:
        last = suggestions.find(db, by.repo, number)
        before = Snapshot.model_validate(last.undo) if last and last.undo else None
        if not (last and before and before.digest == _digest(db, by, number)):
            by.set_reviewed(number, reviewed=False)
            return False
        with by.audited(number, "undid the last decision"):
            # An answer that the decision asked for is called off, and any other that is under way starts again.
            is_wanted = last.wanted_at and not last.wanted_by
            suggestions.change(db, by.repo, number, wanted_at=by.now if is_wanted else None, wanted_by=None)
            _restore_actions(db, by, number, before, may_comment=not last.discarded)
            _restore_feedback(db, by, number, before)
            restored = before.model_dump(include={"answer", "silence", "backlog", "reviewed_at"})
            restored |= {"silence": Skip.DISCARDED} if last.discarded else {}
            suggestions.change(db, by.repo, number, undo=None, **restored)
    return True


def _snapshot(db: Connection, by: Maintainer, number: int) -> Snapshot | None:
    last = suggestions.find(db, by.repo, number)
    if last is None:
        return None
    return Snapshot(
        given=feedback.rows_on_issue(db, by.repo, number),
        labels={name: label.by_bot for name, label in issue_labels.expected(db, by.repo, number).items()},
        confirmed_original=issues.confirmed_original(db, by.repo, number),
        answer=to_stored(last.answer) if last.answer else None,
        silence=last.silence,
        backlog=last.backlog,
        reviewed_at=last.reviewed_at,
        action_statuses={action.id: action.status for action in actions.on_issue(db, by.repo, number)},
    )


def _digest(db: Connection, by: Maintainer, number: int) -> str:
    """Covers the feedback, and people's orders that give none, such as a close."""
    orders = [action.id for action in actions.on_issue(db, by.repo, number) if _is_order(action)]
    return f"{feedback.digest(feedback.on_issue(db, by.repo, number))} {max(orders, default=0)}"


def _is_order(action: Action) -> bool:
    return bool(action.actor) and action.kind not in (*COMMENT_KINDS, "reaction")


def _restore_actions(db: Connection, by: Maintainer, number: int, before: Snapshot, *, may_comment: bool) -> None:
    """What the bot did by itself since the decision stays, but for its comment. What was discarded stays so."""
    logged = actions.on_issue(db, by.repo, number)
    earlier = [action for action in logged if action.id in before.action_statuses]
    later = [action for action in logged if action.id not in before.action_statuses and action.reason != DISCARDED]

    then = {(kind, subject): outcome for kind, subject, outcome, *_ in before.given}
    changed = (key for key, outcome in feedback.on_issue(db, by.repo, number).items() if then.get(key) != outcome)
    labels = {subject for kind, subject in changed if kind == "label"}
    for action in filter(_is_order, reversed(later)):
        if action.kind in LABEL_KINDS:
            labels.add(action.content)
        elif not cancel(db, by.repo, action, UNDONE, by.cause) and action.kind == Close.kind:
            actions.add(db, by.repo, number, TakeBack(action_id=action.id, what="the close"), "pending", by.cause)
    for name in sorted(labels):
        is_bots = before.labels.get(name, False)
        cause = replace(by.cause, actor=None) if is_bots else by.cause
        order_label(db, by.repo, number, name, cause, wanted=name in before.labels)
        issue_labels.set_by_bot(db, by.repo, number, name, by_bot=before.labels.get(name, True))

    comments = [action for action in later if action.kind in COMMENT_KINDS]
    actions.drop_unsent(db, comments, UNDONE, by.now)
    if any(action.may_have_arrived for action in comments):
        _restore_comment(db, by, number, [it for it in earlier if it.kind in COMMENT_KINDS and it.status == "done"])
    for action in (it for it in earlier if it.status == "dropped" and it.content and it.reason != DISCARDED):
        status = before.action_statuses[action.id]
        if (may_comment and status in UNSENT) if action.kind in COMMENT_KINDS else status == "held":
            _log_again(db, by, action, status, action.actor)
            # It was decided earlier, and may no longer hold.
            suggestions.want(db, by.repo, number, by.now)


def _restore_feedback(db: Connection, by: Maintainer, number: int, before: Snapshot) -> None:
    for kind, subject in feedback.on_issue(db, by.repo, number):
        feedback.withdraw(db, by.repo, number, kind, subject)
    for kind, subject, outcome, actor, given_at in before.given:
        feedback.give(db, by.repo, number, kind, subject, outcome, Actor(actor, given_at))
    issues.annotate(db, by.repo, number, confirmed_original=before.confirmed_original)


def _restore_comment(db: Connection, by: Maintainer, number: int, posted: list[Action]) -> None:
    if posted and posted[-1].content:
        _log_again(db, by, posted[-1], "pending", by.name)
    else:
        issue = by.issue(db, number)
        Planner(db, by.repo, issue, by.composer, by.cause).withdraw(read(issue.body, title=issue.title), "pending")


def _log_again(db: Connection, by: Maintainer, action: Action, status: Status, actor: str | None) -> None:
    copy = actions.add(
        db, by.repo, action.number, load(action.kind, action.content), status, Cause(by.now, by.now, actor)
    )
    citations.copy(db, action, copy)
