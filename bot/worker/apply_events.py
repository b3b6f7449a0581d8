"""Brings the store up to date with stored events, and marks the issues that need an answer."""

import logging
from contextlib import suppress

from sqlalchemy import Connection

from bot.actions.alerting import plan_for_new_labels
from bot.actions.comment import LONGEST_DELAY
from bot.base.logs import logging_about
from bot.config import RepoConfig
from bot.feedback.forge_activity import observe
from bot.feedback.reporter import observe_replies
from bot.forges.errors import ForgeError
from bot.forges.events import Event
from bot.issues.command_syntax import PREFIX
from bot.store import (
    commands,
    comments,
    events,
    issue_labels,
    issues,
    replies,
    repos,
    set_aside,
    suggestions,
    threads,
)
from bot.store.events import StoredEvent
from bot.store.feedback import Actor
from bot.store.repos import Repo
from bot.worker.answer_issues import text_digest
from bot.worker.await_attachments import awaits_attachments
from bot.worker.context import Context
from bot.worker.late_events import Facts, current_facts, identify

log = logging.getLogger(__name__)


def apply_events(context: Context, repo: Repo) -> int:
    """Handles the oldest batch, and returns its size."""
    with context.database.reading() as db:
        batch = events.unhandled(db, repo)
    for stored in batch:
        context.clock.check_running()
        with logging_about(repo=repo.name, delivery=stored.delivery):
            try:
                repo = _handle(context, repo, stored)
            except set_aside.DATABASE_OUTAGE:
                raise
            except Exception as error:
                # One bad event must not hold up the rest. The next sync brings what it carried.
                log.error("The event could not be handled: %s", error, exc_info=not isinstance(error, ForgeError))
                with context.database.writing() as db:
                    events.finish(db, stored, context.clock.now(), type(error).__name__)
                    set_aside.add(db, repo, "webhook", _issue_number(stored), error, context.clock.now())
    return len(batch)


def _issue_number(stored: StoredEvent) -> int | None:
    with suppress(ValueError):
        issue = Event.model_validate_json(stored.payload).issue
        return issue.number if issue else None
    return None


def _handle(context: Context, repo: Repo, stored: StoredEvent) -> Repo:
    event = Event.model_validate_json(stored.payload)
    repo = identify(context, repo, event)
    facts = current_facts(context, repo, event, stored.received_at)
    with context.database.writing() as db:
        repos.lock(db, repo)
        has_planned = _apply(context, db, repo, event, stored, facts)
        events.finish(db, stored, context.clock.now())
    if has_planned:
        context.queue.enqueue("actions", repo.name)
    if event.kind == "comment_saved" and event.issue and event.comment and event.comment.author == event.issue.author:
        # A reply that holds only a log changes no text until that is read.
        awaits_attachments(context, repo, event.issue.number)
    if event.kind == "repo_changed":
        context.queue.enqueue("refresh", repo.name)
    if event.kind in ("issue_deleted", "comment_deleted", "change_saved") or (facts.issue and facts.issue.confidential):
        # Comments in other repositories may have quoted it.
        for name in set(context.config.served) - {repo.name}:
            context.queue.enqueue("events", name)
    return repo


def _apply(context: Context, db: Connection, repo: Repo, event: Event, stored: StoredEvent, facts: Facts) -> bool:
    """Returns True if it planned an action."""
    if not event.issue:
        return False
    number = event.issue.number
    if event.kind == "issue_deleted":
        issues.withhold(db, repo, number, "deleted")
        return False
    if facts.issue:
        issues.save(db, repo, [facts.issue], facts.read_at)
    _save_comments(db, repo, event, number, facts)
    if repo.name not in context.config.served:
        return False
    has_relabelled = event.relabels and set(event.issue.labels or ()) == issue_labels.on_forge(db, repo, number)
    observe(db, repo, number, Actor(event.actor, stored.received_at), has_relabelled=has_relabelled)
    _ask_for_answer(db, repo, context.config.repo(repo.name), event, number, stored)
    if event.relabels:
        return plan_for_new_labels(db, context.config, repo, number, context.clock.now())
    commented = threads.by_number(db, repo, [number]).get(number) if event.comment else None
    return bool(commented and observe_replies(db, repo, commented, context.config.repo(repo.name), stored.received_at))


def _save_comments(db: Connection, repo: Repo, event: Event, number: int, facts: Facts) -> None:
    comment, is_deletion = event.comment, event.kind == "comment_deleted"
    for own in facts.own_comments:
        replies.record(db, repo, number, own.id, deleted=is_deletion)
    if comment and is_deletion:
        reply = replies.find(db, repo, number)
        if reply and reply.forge_id == comment.id:
            replies.record(db, repo, number, comment.id, deleted=True)
        else:
            comments.purge(db, repo, number, comment)
            issues.mark_changed(db, repo, [number])
    elif facts.comments:
        issues.mark_changed(db, repo, comments.save(db, repo, facts.comments))


def _ask_for_answer(
    db: Connection, repo: Repo, config: RepoConfig, event: Event, number: int, stored: StoredEvent
) -> None:
    comment = event.comment
    is_own_word = comment and comment.mirrored_by is None and comment.author == event.actor
    if comment and comment.id and is_own_word and event.kind == "comment_saved" and PREFIX in comment.body:
        commands.add(db, repo, number, comment.id)
    issue, last = threads.by_number(db, repo, [number]).get(number), suggestions.find(db, repo, number)
    if issue is None:
        return
    # A sync may have taken a new issue for the backlog. An old one stays there, even if its opening is sent again.
    is_old = issue.created_at and stored.received_at - issue.created_at > LONGEST_DELAY
    if event.kind == "issue_opened" and (last is None or (last.backlog and not is_old)):
        suggestions.want(db, repo, number, stored.received_at, delivery=stored.delivery, backlog=False)
    elif event.moved_here and last is None:
        suggestions.want(db, repo, number, stored.received_at, delivery=stored.delivery, backlog=True)
    elif last and last.answered_at and last.text_digest != text_digest(issue, repo, config):
        suggestions.want(db, repo, number, stored.received_at, delivery=stored.delivery)
