"""Brings the store up to date with stored events, and marks the issues that need an answer."""

import logging
from contextlib import suppress

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from bot.forges.errors import ForgeError
from bot.forges.events import Event
from bot.history.enquirer import Enquirer
from bot.records import CommentRecord, IssueRecord
from bot.service.answering import answer_waiting, text_digest
from bot.service.context import Context
from bot.store import comments, events, issues, labels, replies, repos, suggestions, threads
from bot.store.events import StoredEvent
from bot.store.repos import Repo

log = logging.getLogger(__name__)


def handle_events(context: Context, repo_name: str) -> None:
    repo = context.repo(repo_name)
    while True:
        with context.database.reading() as db:
            batch = events.unhandled(db, repo)
        for stored in batch:
            _handle(context, repo, stored)
        answer_waiting(context, repo)
        if not batch:
            return


def _handle(context: Context, repo: Repo, stored: StoredEvent) -> None:
    try:
        event = Event.model_validate_json(stored.payload)
        is_own = _enquire(context, repo, event)
        with context.database.writing() as db:
            repos.lock(db, repo)
            _apply(context, db, repo, event, is_own)
            events.finish(db, stored, context.clock.now())
    except OperationalError:
        raise
    except Exception as error:
        # One bad event must not hold up the rest. The next sync brings what it carried.
        log.exception("Delivery %s to %s could not be handled.", stored.delivery, repo.name)
        with context.database.writing() as db:
            events.finish(db, stored, context.clock.now(), type(error).__name__)
        return
    if event.kind in ("issue_deleted", "comment_deleted") or (event.issue and event.issue.confidential):
        # Comments in other repositories may have quoted it.
        for name in context.config.repos.keys() - {repo.name}:
            context.queue.enqueue("events", name)


def _enquire(context: Context, repo: Repo, event: Event) -> bool:
    """Completes the event, and says whether its comment is the bot's own. The next sync makes up for a failure."""
    enquirer = Enquirer(context.forge(repo), repo)
    with suppress(ForgeError):
        if event.comment:
            enquirer.add_roles([event.comment])
            return bool(enquirer.own([event.comment]))
        if event.issue and event.kind == "issue_changed":
            enquirer.add_originals([event.issue])
    return False


def _apply(context: Context, db: Connection, repo: Repo, event: Event, is_own: bool) -> None:
    if event.repo_private is not None:
        repos.change(db, repo, private=event.repo_private)
    if event.label:
        _apply_to_label(db, repo, event)
    elif event.issue and event.kind == "issue_deleted":
        issues.withhold(db, repo, event.issue.number, "deleted")
    elif event.issue:
        _apply_to_issue(context, db, repo, event, event.issue)
        if event.comment:
            _apply_to_comment(db, repo, event.issue.number, event.comment, event.kind == "comment_deleted", is_own)


def _apply_to_issue(context: Context, db: Connection, repo: Repo, event: Event, record: IssueRecord) -> None:
    number = record.number
    for name, state in labels.states(db, repo, number).items():
        if state == "removed" and name in event.labels_added:
            # The bot never restores a label, so this is a person's choice, whoever applied it first.
            labels.change(db, repo, number, name, by_bot=False)
    is_known = number in threads.by_number(db, repo, [number])
    # The opening is the oldest news there is, even when a later event has the same second on it.
    if not (is_known and event.kind == "issue_opened"):
        issues.save(db, repo, [record])
    issue = threads.by_number(db, repo, [number]).get(number)
    if issue is None or repo.name not in context.config.repos:
        return
    last = suggestions.find(db, repo, number)
    if last.text_digest != text_digest(issue) if last else event.kind == "issue_opened":
        suggestions.want(db, repo, number, context.clock.now())


def _apply_to_comment(
    db: Connection, repo: Repo, number: int, comment: CommentRecord, deleted: bool, is_own: bool
) -> None:
    reply = replies.find(db, repo, number)
    if is_own or (reply and reply.forge_id and reply.forge_id == comment.id):
        replies.record(db, repo, number, comment.id, deleted=deleted)
    elif deleted:
        comments.purge(db, repo, number, comment)
        issues.mark_changed(db, repo, [number])
    else:
        issues.mark_changed(db, repo, comments.save(db, repo, [comment]))


def _apply_to_label(db: Connection, repo: Repo, event: Event) -> None:
    assert event.label
    if event.kind == "label_deleted":
        labels.remove(db, repo, event.label.name)
        return
    if event.label_renamed_from:
        issues.mark_changed(db, repo, labels.rename(db, repo, event.label_renamed_from, event.label.name))
    labels.save(db, repo, event.label)
