"""Takes back a maintainer's last decision on an issue: its feedback, its labels and its change to the comment."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection

from bot.actions.kinds import load
from bot.actions.label import AddLabel, RemoveLabel
from bot.actions.planning import Planner
from bot.answer.storage import to_stored
from bot.feedback.maintainer import Maintainer
from bot.store import actions, citations, feedback, issues, labels, suggestions
from bot.store.actions import COMMENT_KINDS, UNSENT, Action, Cause, Status
from bot.store.feedback import Actor, Kind, Outcome
from classifier.traces import read

# An action that is pending may be on its way at this moment.
MAY_HAVE_ARRIVED = ("done", "pending")


class Snapshot(BaseModel):
    """How an issue stood before a decision."""

    given: list[tuple[Kind, str, Outcome, str | None, datetime]]
    label_states: dict[str, str]
    bots_labels: set[str]
    confirmed_original: int | None
    answer: dict[str, Any] | None
    silence: str | None
    backlog: bool
    reviewed_at: datetime | None
    action_statuses: dict[int, Status]
    # Of the feedback right after the decision. If it differs now, someone has decided since.
    digest: str = ""


@contextmanager
def undoable(by: Maintainer, number: int) -> Iterator[None]:
    """Let `undo` take back what is decided inside."""
    with by.database.reading() as db:
        before = _snapshot(db, by, number)
    yield
    if before:
        with by.database.writing() as db:
            before.digest = feedback.digest(feedback.on_issue(db, by.repo, number))
            suggestions.change(db, by.repo, number, undo=before.model_dump(mode="json"))


def undo(by: Maintainer, number: int) -> bool:
    """Take back the last decision. If there is none, or anyone has decided since, only put the issue back."""
    with by.database.reading() as db:
        can_undo = _last_snapshot(db, by, number) is not None
    if not can_undo:
        by.set_reviewed(number, reviewed=False)
        return False
    with by.audited(number, "undid the last decision") as db:
        if before := _last_snapshot(db, by, number):
            _restore(db, by, number, before)
    return before is not None


def _snapshot(db: Connection, by: Maintainer, number: int) -> Snapshot | None:
    last = suggestions.find(db, by.repo, number)
    if last is None:
        return None
    return Snapshot(
        given=feedback.rows_on_issue(db, by.repo, number),
        label_states=labels.states(db, by.repo, number),
        bots_labels=labels.unconfirmed(db, by.repo, number),
        confirmed_original=issues.confirmed_original(db, by.repo, number),
        answer=to_stored(last.answer) if last.answer else None,
        silence=last.silence,
        backlog=last.backlog,
        reviewed_at=last.reviewed_at,
        action_statuses={action.id: action.status for action in actions.on_issue(db, by.repo, number)},
    )


def _last_snapshot(db: Connection, by: Maintainer, number: int) -> Snapshot | None:
    last = suggestions.find(db, by.repo, number)
    before = Snapshot.model_validate(last.undo) if last and last.undo else None
    return before if before and before.digest == feedback.digest(feedback.on_issue(db, by.repo, number)) else None


def _restore(db: Connection, by: Maintainer, number: int, before: Snapshot) -> None:
    repo, logged = by.repo, actions.on_issue(db, by.repo, number)
    earlier = [action for action in logged if action.id in before.action_statuses]
    # What the bot did by itself since then, as for an edit of the issue, is no part of the decision.
    later = [a for a in logged if a.id not in before.action_statuses and (a.actor or a.kind in COMMENT_KINDS)]
    sent = [action for action in later if action.status in MAY_HAVE_ARRIVED]
    actions.drop_unsent(db, later, "the decision was undone", by.now)

    now, then = (
        feedback.on_issue(db, repo, number),
        {(kind, subject): outcome for kind, subject, outcome, *_ in before.given},
    )
    for kind, subject in now:
        feedback.withdraw(db, repo, number, kind, subject)
        if kind == "label" and now[kind, subject] != then.get((kind, subject)):
            _restore_label(db, by, number, subject, before, sent)
    for kind, subject, outcome, actor, given_at in before.given:
        feedback.give(db, repo, number, kind, subject, outcome, Actor(actor, given_at))
    issues.annotate(db, repo, number, confirmed_original=before.confirmed_original)

    if any(action.kind in COMMENT_KINDS for action in sent):
        _restore_comment(db, by, number, [a for a in earlier if a.kind in COMMENT_KINDS and a.status == "done"])
    for action in earlier:
        status = before.action_statuses[action.id]
        if action.status == "dropped" and status in UNSENT and action.content:
            _log_again(db, by, action, status, action.actor)
    last = suggestions.find(db, repo, number)
    cancelled = {"wanted_at": None, "wanted_by": None} if last and last.wanted_by else {}
    restored = before.model_dump(include={"answer", "silence", "backlog", "reviewed_at"})
    suggestions.change(db, repo, number, undo=None, **restored, **cancelled)


def _restore_label(
    db: Connection, by: Maintainer, number: int, name: str, before: Snapshot, sent: list[Action]
) -> None:
    state, kinds_sent = before.label_states.get(name), {action.kind for action in sent if action.content == name}
    is_bots = name in before.bots_labels
    if state == "present" and RemoveLabel.kind in kinds_sent:
        state = "planned"
        actions.add(db, by.repo, number, AddLabel(name=name), "pending", by.cause)
    elif state != "present" and AddLabel.kind in kinds_sent:
        # It counts as the bot's until it is off, or a webhook that still shows it would pass for a person's choice.
        is_on = labels.states(db, by.repo, number).get(name) == "present"
        state, is_bots = "present" if is_on else state or "removed", True
        actions.add(db, by.repo, number, RemoveLabel(name=name), "pending", by.cause)
    labels.forget(db, by.repo, number, name)
    if state:
        labels.plan(db, by.repo, number, name)
        labels.change(db, by.repo, number, name, state=state, by_bot=is_bots)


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
