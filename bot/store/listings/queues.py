"""The Inbox's queues, each as a condition on an issue and its row in `suggestions`."""

from typing import Literal

from sqlalchemy import ColumnElement, Connection, FromClause, exists, func, or_, select

from bot.issues.command_syntax import PREFIX
from bot.store.actions import REPLY, being_taken_back
from bot.store.repos import Repo
from bot.store.tables import actions, comments, feedback, issue_labels, issues, suggestions
from classifier.issues import MAINTAINER_ROLES

Queue = Literal["unanswered", "answered", "waiting", "mine", "all", "done"]
IS_OBJECTION = (feedback.c.kind == "comment") & (feedback.c.subject != "")
# "Which version?", but not the "?" inside an address
ASKS = r"\?(\s|\*|$)|？"
# "needs-info", "needs: repro", "needs-mre", "Waiting for author", "WaitingForInfo"
WAITING_LABEL = r"(?i)(need|waiting).{0,10}(info|repro|mre|author|reporter|response|feedback|reply)"


def is_in(db: Connection, repo: Repo, queue: Queue) -> ColumnElement[bool]:
    """What was undone counts as undone at once, though the forge may not have heard yet."""
    undone = being_taken_back(db, repo)
    reopened = [action.number for action in undone if action.kind == "close"]
    is_open = or_(issues.c.state == "open", issues.c.number.in_(reopened)) if reopened else issues.c.state == "open"
    done_at, is_reporters = suggestions.c.reviewed_at, comments.c.author == issues.c.author
    is_reply = (
        comments.c.author_association.in_(MAINTAINER_ROLES)
        & comments.c.author.is_distinct_from(issues.c.author)
        & ~comments.c.body.startswith(PREFIX)
        & func.coalesce(comments.c.forge_id, "").not_in([action.forge_id for action in undone if action.forge_id])
    )
    replied_at, spoke_at = (_last(comments, it) for it in (is_reply, is_reporters))
    bot_asked_at = _last(actions, (actions.c.kind == "question") & (actions.c.status == "done"))
    match queue:
        case "unanswered":
            is_maintainers = func.coalesce(issues.c.author_association, "").in_(MAINTAINER_ROLES)
            was_refused = _has(actions, (actions.c.kind == REPLY) & (actions.c.status == "failed"))
            return is_open & (done_at.is_(None) | was_refused) & ~is_maintainers & ~_has(comments, is_reply)
        case "answered":
            has_answered = spoke_at > func.coalesce(replied_at, bot_asked_at)
            has_objected = _has(feedback, IS_OBJECTION) & done_at.is_(None)
            # A closing comment invites a reply, of which the forge would tell only the bot.
            is_close = actions.c.kind == "close"
            has_appealed = _has(actions, is_close) & (spoke_at > _last(actions, is_close))
            is_news = done_at.is_(None) | (spoke_at > done_at)
            return (is_open & has_objected) | (((is_open & has_answered) | has_appealed) & is_news)
        case "waiting":
            asked_at = _last(comments, is_reply & comments.c.body.regexp_match(ASKS))
            says_so = (issue_labels.c.state == "present") & issue_labels.c.name.regexp_match(WAITING_LABEL)
            is_asked = (
                (asked_at == replied_at)
                | _has(issue_labels, says_so)
                | (replied_at.is_(None) & bot_asked_at.is_not(None))
            )
            last_word = func.coalesce(replied_at, bot_asked_at, issues.c.created_at)
            return is_open & is_asked & (func.coalesce(spoke_at, issues.c.created_at) <= last_word)
        case "mine":
            return is_open & done_at.is_(None)
        case "done":
            # One that a reply has closed is listed too, so that this can be undone.
            has_closing_reply = _has(actions, actions.c.kind == REPLY) & _has(actions, actions.c.kind == "close")
            return done_at.is_not(None) & (is_open | has_closing_reply)
    return is_open


def _its(table: FromClause) -> ColumnElement[bool]:
    return (table.c.repo_id == issues.c.repo_id) & (table.c.number == issues.c.number)


def _has(table: FromClause, condition: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(_its(table), condition).correlate(issues)


def _last(table: FromClause, condition: ColumnElement[bool]) -> ColumnElement[object]:
    # Over the bare column, SQLite would walk the whole repository's index of dates for each issue.
    return (
        select(func.max(func.coalesce(table.c.created_at, issues.c.created_at)))
        .where(_its(table), condition)
        .correlate(issues)
        .scalar_subquery()
    )
