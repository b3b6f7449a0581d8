"""Maintainers' feedback on suggestions, and the audit log."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from bot.store.repos import Repo
from bot.store.tables import audit, feedback

# The subject is a label's name, an issue as REPO#NUMBER, or empty for the comment as a whole.
# On a "comment", an issue is the original that the reporter says is not their problem.
Kind = Literal["label", "duplicate", "fix", "comment", "reaction"]
# "missed" is something right that the bot did not suggest.
Outcome = Literal["accepted", "rejected", "missed"]
Feedback = dict[tuple[Kind, str], Outcome]


@dataclass(frozen=True)
class Actor:
    """`name` is None where the forge does not say who it was."""

    name: str | None
    at: datetime


def issue_subject(repo: str, number: int) -> str:
    return f"{repo}#{number}"


def issue_named_by(subject: str) -> tuple[str, int]:
    repo, _, number = subject.rpartition("#")
    return repo, int(number)


def disputed(given: Feedback) -> set[tuple[str, int]]:
    return {issue_named_by(subject) for kind, subject in given if kind == "comment" and subject}


def digest(given: Feedback) -> str:
    """Hash an issue's feedback, to tell later whether anyone has changed it. Anyone can react, so that is left out."""
    return hashlib.sha256(
        repr(sorted(item for item in given.items() if item[0][0] != "reaction")).encode()
    ).hexdigest()[:16]


def on_issue(db: Connection, repo: Repo, number: int) -> Feedback:
    rows = db.execute(select(feedback).filter_by(repo_id=repo.id, number=number))
    return {(row.kind, row.subject): row.outcome for row in rows}


def rows_on_issue(db: Connection, repo: Repo, number: int) -> list[tuple[Kind, str, Outcome, str | None, datetime]]:
    query = select(*feedback.c["kind", "subject", "outcome", "actor", "given_at"]).filter_by(
        repo_id=repo.id, number=number
    )
    return [(row.kind, row.subject, row.outcome, row.actor, row.given_at) for row in db.execute(query)]


def give(db: Connection, repo: Repo, number: int, kind: Kind, subject: str, outcome: Outcome, actor: Actor) -> None:
    """Records feedback, replacing any earlier feedback on the same subject."""
    withdraw(db, repo, number, kind, subject)
    key = {"repo_id": repo.id, "number": number, "kind": kind, "subject": subject}
    db.execute(insert(feedback).values(outcome=outcome, actor=actor.name, given_at=actor.at, **key))


def withdraw(db: Connection, repo: Repo, number: int, kind: Kind, subject: str) -> None:
    db.execute(delete(feedback).filter_by(repo_id=repo.id, number=number, kind=kind, subject=subject))


def add_audit_entry(db: Connection, repo: Repo, number: int | None, actor: str, deed: str, now: datetime) -> None:
    db.execute(insert(audit).values(repo_id=repo.id, number=number, actor=actor, deed=deed, done_at=now))
