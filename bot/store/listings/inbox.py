"""Open issues with the answers that they got."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Select, exists, or_, select

from bot.answer.storage import from_stored
from bot.store.feedback import Feedback
from bot.store.listings.overview import is_its_issue
from bot.store.listings.queues import IS_OBJECTION, Queue, is_in
from bot.store.repos import Repo
from bot.store.tables import actions, feedback, issue_labels, issues, suggestions
from classifier.answer import Answer

MOST_SEARCH_TERMS = 8
# checksum        "no such column"        “no such column”
SEARCH_TERM = re.compile(r'["“”]([^"“”]+)["“”]|([^\s"“”]+)')


@dataclass(frozen=True)
class Selection:
    queue: Queue = "all"
    search: str = ""
    backlog: bool | None = None
    unlabelled: bool = False


def numbers(db: Connection, repo: Repo, selection: Selection) -> list[int]:
    """Newest first, or the last reviewed first."""
    if not (terms := _terms(selection.search)):
        return list(db.scalars(_selected(db, repo, selection)))
    # Searched here, as SQLite folds the case of ASCII letters alone.
    rows = db.execute(_selected(db, repo, selection).add_columns(*issues.c["title", "body", "author"]))
    return [row.number for row in rows if _holds(row, terms)]


def dates(db: Connection, repo: Repo, selection: Selection) -> dict[int, datetime | None]:
    """What the order goes by, for merging the lists of several repositories. The search is not applied."""
    column = suggestions.c.reviewed_at if selection.queue == "done" else issues.c.created_at
    return {row[0]: row[1] for row in db.execute(_selected(db, repo, selection).add_columns(column))}


def answers(db: Connection, repo: Repo, selection: Selection) -> dict[int, Answer]:
    """By issue number. The search is not applied."""
    query = _selected(db, repo, selection).add_columns(suggestions.c.answer)
    return {number: from_stored(answer) for number, answer in db.execute(query) if answer}


def entries(db: Connection, repo: Repo, chosen: Collection[int]) -> dict[int, Row[Any]]:
    columns = (
        *issues.c["number", "title", "body", "author", "created_at", "url", "assignees", "state"],
        *suggestions.c["answer", "backlog", "silence", "discarded", "reviewed_at"],
    )
    query = select(*columns).join_from(issues, suggestions, is_its_issue(suggestions))
    return {
        row.number: row for row in db.execute(query.where(issues.c.repo_id == repo.id, issues.c.number.in_(chosen)))
    }


def feedback_on(db: Connection, repo: Repo, chosen: Collection[int]) -> defaultdict[int, Feedback]:
    found: defaultdict[int, Feedback] = defaultdict(dict)
    for row in db.execute(select(feedback).filter_by(repo_id=repo.id).where(feedback.c.number.in_(chosen))):
        found[row.number][row.kind, row.subject] = row.outcome
    return found


def assigned_or_with_fix(db: Connection, repo: Repo) -> set[int]:
    has_fix = (suggestions.c.answer[key]["repo"].as_string().is_not(None) for key in ("change", "advice"))
    is_owed = exists().where(is_its_issue(actions), actions.c.kind == "assignment")
    return set(
        db.scalars(_selected(db, repo, Selection()).where(or_(issues.c.assignees.is_not(None), is_owed, *has_fix)))
    )


def disputed(db: Connection, repo: Repo) -> set[int]:
    return set(db.scalars(select(feedback.c.number).filter_by(repo_id=repo.id).where(IS_OBJECTION)))


def _selected(db: Connection, repo: Repo, selection: Selection) -> Select[int]:
    query = select(issues.c.number).join(suggestions, is_its_issue(suggestions))
    query = query.where(suggestions.c.repo_id == repo.id, is_in(db, repo, selection.queue))
    if selection.backlog is not None:
        query = query.where(suggestions.c.backlog == selection.backlog)
    if selection.unlabelled:
        is_owed = exists().where(is_its_issue(actions), actions.c.kind == "label", actions.c.status == "pending")
        query = query.where(~exists().where(is_its_issue(issue_labels), issue_labels.c.state == "present"), ~is_owed)
    if selection.queue == "done":
        query = query.order_by(suggestions.c.reviewed_at.desc())
    return query.order_by(issues.c.created_at.desc().nulls_last(), issues.c.number.desc())


def _terms(search: str) -> list[str]:
    return [_folded(phrase or word) for phrase, word in SEARCH_TERM.findall(search)][:MOST_SEARCH_TERMS]


def _holds(row: Row[Any], terms: list[str]) -> bool:
    text = _folded(f"{row.title}\n{row.body}\n{row.author or ''}")
    return all(term in text or term.removeprefix("#") == str(row.number) for term in terms)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
