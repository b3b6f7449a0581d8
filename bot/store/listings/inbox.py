"""Open issues with the answers that they got."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, Select, exists, or_, select

from bot.issues.records import LARGEST_NUMBER
from bot.store.feedback import Feedback
from bot.store.listings.overview import is_its_issue
from bot.store.repos import Repo
from bot.store.tables import feedback, issue_labels, issues, suggestions

MOST_SEARCH_WORDS = 8


@dataclass(frozen=True)
class Selection:
    reviewed: bool = False
    search: str = ""
    backlog: bool | None = None
    unlabelled: bool = False


def numbers(db: Connection, repo: Repo, selection: Selection) -> list[int]:
    """Newest first, or the last reviewed first."""
    return list(db.scalars(_selected(repo, selection)))


def answers(db: Connection, repo: Repo, selection: Selection) -> dict[int, dict[str, Any]]:
    """In the same order."""
    query = _selected(repo, selection).add_columns(suggestions.c.answer)
    return {number: answer for number, answer in db.execute(query) if answer}


def entries(db: Connection, repo: Repo, chosen: Collection[int]) -> dict[int, Row[Any]]:
    columns = (
        *issues.c["number", "title", "body", "author", "created_at", "url"],
        *suggestions.c["answer", "backlog", "silence"],
    )
    query = select(*columns).join_from(issues, suggestions, is_its_issue(suggestions))
    return {
        row.number: row for row in db.execute(query.where(issues.c.repo_id == repo.id, issues.c.number.in_(chosen)))
    }


def labels_on(db: Connection, repo: Repo, chosen: Collection[int]) -> defaultdict[int, list[Row[Any]]]:
    query = select(issue_labels).filter_by(repo_id=repo.id).where(issue_labels.c.number.in_(chosen))
    found = defaultdict(list)
    for row in db.execute(query.order_by(issue_labels.c.name)):
        found[row.number].append(row)
    return found


def feedback_on(db: Connection, repo: Repo, chosen: Collection[int]) -> defaultdict[int, Feedback]:
    found: defaultdict[int, Feedback] = defaultdict(dict)
    for row in db.execute(select(feedback).filter_by(repo_id=repo.id).where(feedback.c.number.in_(chosen))):
        found[row.number][row.kind, row.subject] = row.outcome
    return found


def _selected(repo: Repo, selection: Selection) -> Select[int]:
    query = select(issues.c.number).join(suggestions, is_its_issue(suggestions))
    query = query.where(suggestions.c.repo_id == repo.id, issues.c.state == "open")
    reviewed_at = suggestions.c.reviewed_at
    query = query.where(reviewed_at.is_not(None) if selection.reviewed else reviewed_at.is_(None))
    if selection.backlog is not None:
        query = query.where(suggestions.c.backlog == selection.backlog)
    if selection.unlabelled:
        query = query.where(~exists().where(is_its_issue(issue_labels), issue_labels.c.state == "present"))
    for word in selection.search.split()[:MOST_SEARCH_WORDS]:
        ways = [column.icontains(word, autoescape=True) for column in issues.c["title", "body", "author"]]
        digits = word.removeprefix("#")
        if digits.isdecimal() and len(digits) < len(str(LARGEST_NUMBER)):
            ways.append(issues.c.number == int(digits))
        query = query.where(or_(*ways))
    return query.order_by(reviewed_at.desc(), issues.c.created_at.desc().nulls_last(), issues.c.number.desc())
