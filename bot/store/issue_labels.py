"""The labels on each issue: those that the forge has, and on top of them those that the action log still owes."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from bot.store import actions, tables
from bot.store.actions import LABEL_KINDS
from bot.store.repos import Repo
from bot.store.tables import issue_labels


@dataclass(frozen=True)
class IssueLabel:
    name: str
    # The bot applied it, and nobody has confirmed it.
    by_bot: bool
    state: Literal["set", "adding", "removing"] = "set"


def with_owed(db: Connection, repo: Repo, numbers: Collection[int]) -> defaultdict[int, dict[str, IssueLabel]]:
    """Each issue's labels by name, with those that are on their way to it or off it."""
    query = select(issue_labels).filter_by(repo_id=repo.id, state="present").where(issue_labels.c.number.in_(numbers))
    found: defaultdict[int, dict[str, IssueLabel]] = defaultdict(dict)
    for row in db.execute(query.order_by(issue_labels.c.name)):
        found[row.number][row.name] = IssueLabel(row.name, row.by_bot)
    for action in actions.owed(db, repo, LABEL_KINDS, numbers):
        labels, name = found[action.number], action.content
        if action.kind == "label":
            labels.setdefault(name, IssueLabel(name, not action.actor, "adding"))
        elif name in labels:
            labels[name] = replace(labels[name], state="removing")
    return found


def expected(db: Connection, repo: Repo, number: int) -> dict[str, IssueLabel]:
    """The labels that the issue has once the log owes nothing."""
    return {name: label for name, label in with_owed(db, repo, [number])[number].items() if label.state != "removing"}


def states(db: Connection, repo: Repo, number: int) -> dict[str, str]:
    """Every label that the issue has on the forge, or that a person has taken off."""
    query = select(issue_labels.c.name, issue_labels.c.state).filter_by(repo_id=repo.id, number=number)
    return {row.name: row.state for row in db.execute(query)}


def on_forge(db: Connection, repo: Repo, number: int) -> set[str]:
    return {name for name, state in states(db, repo, number).items() if state == "present"}


def decided(db: Connection, repo: Repo, number: int) -> set[str]:
    """The labels that the issue has and keeps, that a person has ordered, or that a person has taken off."""
    carried = (name for name, it in expected(db, repo, number).items() if it.state == "set" or not it.by_bot)
    return {*carried, *(name for name, state in states(db, repo, number).items() if state == "removed")}


def ever_by_bot(db: Connection, repo: Repo, number: int) -> set[str]:
    logged = actions.on_issue(db, repo, number)
    return {it.content for it in logged if it.kind == "label" and not it.actor and it.status != "shadow"}


def set_by_bot(db: Connection, repo: Repo, number: int, name: str, *, by_bot: bool) -> None:
    db.execute(update(issue_labels).filter_by(repo_id=repo.id, number=number, name=name).values(by_bot=by_bot))


def mirror(db: Connection, repo: Repo, listed: Mapping[int, Collection[str]], read_at: datetime | None) -> set[int]:
    """Makes each issue's labels those that were listed, and returns the issues that changed.

    A label that the bot has set or removed since the list was asked for is left as it is.
    """
    query = select(issue_labels).filter_by(repo_id=repo.id, state="present").where(issue_labels.c.number.in_(listed))
    before = {(row.number, row.name) for row in db.execute(query)}
    after = {(number, name) for number, names in listed.items() for name in names}
    if not (differing := before ^ after):
        return set()
    log = tables.actions.c
    logged = select(log.number, log.content, log.finished_at).filter_by(repo_id=repo.id)
    in_log = db.execute(logged.where(log.kind.in_(LABEL_KINDS), log.number.in_(listed))).all()
    differing -= {(number, name) for number, name, ended in in_log if read_at and ended and ended > read_at}
    known = select(issue_labels.c.number, issue_labels.c.name).filter_by(repo_id=repo.id)
    with_past = {tuple(row[:2]) for row in (*in_log, *db.execute(known.where(issue_labels.c.number.in_(listed))))}
    for number, name in differing & with_past:
        record(db, repo, number, name, is_on=(number, name) in after)
    if first_seen := [{"number": number, "name": name} for number, name in sorted(differing - with_past)]:
        db.execute(insert(issue_labels).values(repo_id=repo.id, state="present", by_bot=False), first_seen)
    return {number for number, _ in differing}


def record(db: Connection, repo: Repo, number: int, name: str, *, is_on: bool) -> None:
    """Stores that the label came or went: by an action whose try may have gone through, or else by a person's hand."""
    logged = actions.on_label(db, repo, number, name)
    last_done = max((action.id for action in logged if action.status == "done"), default=0)
    tried = [it for it in logged if it.id > last_done and it.tried_at and (it.kind == "label") == is_on]
    key = {"repo_id": repo.id, "number": number, "name": name}
    db.execute(delete(issue_labels).filter_by(**key))
    if is_on:
        db.execute(insert(issue_labels).values(state="present", by_bot=bool(tried and not tried[-1].actor), **key))
    # What the log both put on and took off again says nothing about the issue.
    elif not (tried and any(action.kind == "label" for action in logged)):
        db.execute(insert(issue_labels).values(state="removed", by_bot=False, **key))
