"""What the reporter tells the bot: the details that it asked for, whether a fix helped, and "not mine"."""

from datetime import datetime

from sqlalchemy import Connection

from bot.actions.label import AddLabel, RemoveLabel
from bot.config import RepoConfig
from bot.store import actions, feedback, issue_labels, suggestions
from bot.store.actions import SPEAKING_KINDS, Cause
from bot.store.feedback import Actor, issue_subject
from bot.store.repos import Repo
from bot.triage.history import replies_since
from classifier.answer import Answer
from classifier.issues import Issue
from classifier.report.replies import outcome_in


def observe_replies(db: Connection, repo: Repo, issue: Issue, config: RepoConfig, now: datetime) -> bool:
    """Safe to repeat. Returns True if it planned an action."""
    posted = actions.posted_comments(db, repo, issue.number)
    if answers := [action for action in posted if action.kind == "comment"]:
        outcomes = [outcome for reply in replies_since(issue, answers[0]) if (outcome := outcome_in(reply.body))]
        if outcomes:
            _record_outcome(db, repo, issue, worked=outcomes[-1] == "worked", now=now)
    has_replied = any(replies_since(issue, action) for action in posted if action.kind == "question")
    return has_replied and end_waiting(db, repo, issue.number, config, now)


def end_waiting(db: Connection, repo: Repo, number: int, config: RepoConfig, now: datetime) -> bool:
    """Take off the label that came with the question, once. One that a person set stays."""
    if not (name := config.ask_label):
        return False
    logged, label = actions.on_label(db, repo, number, name), issue_labels.expected(db, repo, number).get(name)
    added = [action for action in logged if action.kind == AddLabel.kind]
    actions.drop_unsent(db, added, "nothing is asked any more", now)
    is_ours = label and any(action.may_have_arrived for action in added)
    if is_ours and not any(action.kind == RemoveLabel.kind for action in logged):
        actions.add(db, repo, number, RemoveLabel(name=name), "pending", Cause(now, now))
        return True
    return False


def dispute(db: Connection, repo: Repo, issue: Issue, now: datetime) -> bool:
    """Has the comment withdrawn, if it calls the issue a duplicate. Returns False if there is no such claim."""
    number, last = issue.number, suggestions.find(db, repo, issue.number)
    if feedback.disputed(feedback.on_issue(db, repo, number)):
        return True
    match = last and last.answer and last.answer.duplicate
    posted = [action.kind for action in actions.posted_comments(db, repo, number)[-1:]]
    if not (match and set(posted) & set(SPEAKING_KINDS)) or issue.is_closed:
        return False
    feedback.give(db, repo, number, "comment", issue_subject(*match.key), "rejected", Actor(issue.author, now))
    suggestions.want(db, repo, number, now, delivery=None, reviewed_at=None)
    return True


def _record_outcome(db: Connection, repo: Repo, issue: Issue, *, worked: bool, now: datetime) -> None:
    """A maintainer's word on the same fix stands."""
    last = suggestions.find(db, repo, issue.number)
    if not (last and last.answer and (subject := _fix_given(last.answer))):
        return
    given = {row[:2]: row[2:4] for row in feedback.rows_on_issue(db, repo, issue.number)}
    outcome: feedback.Outcome = "accepted" if worked else "rejected"
    earlier, actor = given.get(("fix", subject), (None, issue.author))
    if actor == issue.author and earlier != outcome:
        feedback.give(db, repo, issue.number, "fix", subject, outcome, Actor(issue.author, now))


def _fix_given(answer: Answer) -> str | None:
    if answer.fix and answer.fix.number is not None:
        return issue_subject(answer.fix.repo, answer.fix.number)
    if not (answer.change and answer.change.number):
        return None
    return (
        issue_subject(*answer.duplicate.key)
        if answer.duplicate
        else issue_subject(answer.change.repo, answer.change.number)
    )
