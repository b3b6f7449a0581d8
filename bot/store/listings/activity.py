"""One timeline of actions, silences, what people did, and their feedback."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import (
    Connection,
    Integer,
    Select,
    Subquery,
    Table,
    Text,
    case,
    cast,
    func,
    literal,
    null,
    select,
    union_all,
)

from bot.store.actions import IS_RETRYING, NEEDS_ATTENTION, NO_ISSUE
from bot.store.listings.inbox import MOST_SEARCH_TERMS
from bot.store.listings.overview import is_its_issue
from bot.store.repos import Repo
from bot.store.tables import actions, audit, feedback, issues, set_aside, suggestions

View = Literal["all", "waiting", "actions", "silences", "people", "feedback"]
# 12        #12        https://example.org/octo/widgets/issues/12
ISSUE_NUMBER = re.compile(r"(?:#|https?://\S+/)?([0-9]{1,9})")


@dataclass(frozen=True)
class Entry:
    """`kind` and `status` are an action's, or the feedback's kind and outcome."""

    source: Literal["action", "silence", "deed", "feedback", "set aside"]
    at: datetime
    number: int | None
    id: int | None
    kind: str | None
    status: str | None
    content: str | None
    reason: str | None
    actor: str | None
    title: str | None
    url: str | None


def count(db: Connection, repo: Repo, view: View, search: str = "") -> int:
    return db.scalar(select(func.count()).select_from(_timeline(repo, view, search))) or 0


def entries(
    db: Connection, repo: Repo, view: View, search: str = "", start: int = 0, most: int | None = None
) -> list[Entry]:
    """Newest first."""
    timeline = _timeline(repo, view, search)
    order = timeline.c.at.desc(), timeline.c.source, timeline.c.id.desc(), timeline.c.number.desc(), timeline.c.content
    return [Entry(*row) for row in db.execute(select(timeline).order_by(*order).offset(start).limit(most))]


def tally(db: Connection, repo: Repo, since: datetime) -> Counter[tuple[str, str | None, str | None]]:
    """Counts by source, kind and status. A comment or question counts once an issue, however often it was edited."""
    timeline = union_all(_actions(repo), _silences(repo), _feedback(repo)).subquery()
    kind = case((timeline.c.kind == "question", "comment"), else_=timeline.c.kind).label("kind")
    timeline = select(kind, *timeline.c["source", "status", "number", "at"]).subquery()
    key = timeline.c["source", "kind", "status"]
    query = select(*key, func.count().label("entries"), func.count(timeline.c.number.distinct()).label("issues"))
    rows = db.execute(query.where(timeline.c.at >= since).group_by(*key))
    return Counter({(r.source, r.kind, r.status): r.issues if r.kind == "comment" else r.entries for r in rows})


def _timeline(repo: Repo, view: View, search: str) -> Subquery:
    """`search` is an issue's number or address, or words of its title."""
    parts = {
        "all": [_actions(repo), _silences(repo), _deeds(repo), _feedback(repo), _set_aside(repo)],
        "waiting": [_actions(repo).where(NEEDS_ATTENTION)],
        "actions": [_actions(repo)],
        "silences": [_silences(repo)],
        "people": [_deeds(repo)],
        "feedback": [_feedback(repo)],
    }
    timeline = union_all(*parts[view]).subquery()
    if number := ISSUE_NUMBER.fullmatch(search):
        return select(timeline).filter_by(number=int(number[1])).subquery()
    has_words = (timeline.c.title.icontains(word, autoescape=True) for word in search.split()[:MOST_SEARCH_TERMS])
    return select(timeline).where(*has_words).subquery()


def _actions(repo: Repo) -> Select[*tuple[Any, ...]]:
    columns: dict[str, Any] = {name: actions.c[name] for name in ("id", "kind", "content", "reason", "actor")}
    waits = case((actions.c.follows.is_not(None) & (actions.c.status == "pending"), "it waits for the step before it"))
    columns["reason"] = func.coalesce(actions.c.reason, waits)
    columns["status"] = case((IS_RETRYING, "retrying"), else_=actions.c.status)
    return _rows("action", actions, repo, func.coalesce(actions.c.finished_at, actions.c.created_at), **columns)


def _silences(repo: Repo) -> Select[*tuple[Any, ...]]:
    """The backlog is left out, as the bot never meant to answer it."""
    rows = _rows("silence", suggestions, repo, suggestions.c.answered_at, reason=suggestions.c.silence)
    return rows.where(suggestions.c.silence.is_not(None), ~suggestions.c.backlog)


def _deeds(repo: Repo) -> Select[*tuple[Any, ...]]:
    return _rows("deed", audit, repo, audit.c.done_at, id=audit.c.id, content=audit.c.deed, actor=audit.c.actor)


def _feedback(repo: Repo) -> Select[*tuple[Any, ...]]:
    c = feedback.c
    return _rows(
        "feedback", feedback, repo, c.given_at, kind=c.kind, status=c.outcome, content=c.subject, actor=c.actor
    )


def _set_aside(repo: Repo) -> Select[*tuple[Any, ...]]:
    c = set_aside.c
    return _rows("set aside", set_aside, repo, c.failed_at, id=c.id, kind=c.item, reason=c.reason)


def _rows(source: str, table: Table, repo: Repo, at: Any, **given: Any) -> Select[*tuple[Any, ...]]:
    types = {"id": Integer, "kind": Text, "status": Text, "content": Text, "reason": Text, "actor": Text}
    columns = (given.get(name, cast(null(), kind)).label(name) for name, kind in types.items())
    number = func.nullif(table.c.number, NO_ISSUE).label("number")
    query = select(literal(source).label("source"), at.label("at"), number, *columns, *issues.c["title", "url"])
    query = query.select_from(table.outerjoin(issues, is_its_issue(table))).where(table.c.repo_id == repo.id)
    # Rows about a deleted issue are hidden. An issue that was set aside was never stored, and its row holds no text.
    return query if table is set_aside else query.where(number.is_(None) | issues.c.id.is_not(None))
