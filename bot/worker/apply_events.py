"""Brings the store up to date with stored events, and marks the issues that need an answer."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import Connection

from bot.actions.alerting import plan_for_new_labels
from bot.base.logs import logging_about
from bot.feedback.forge_activity import observe
from bot.feedback.reporter import observe_replies
from bot.forges.errors import ForgeError
from bot.forges.events import Event
from bot.issues.command_syntax import PREFIX
from bot.issues.records import CommentRecord, IssueRecord, LabelRecord
from bot.store import (
    changes,
    commands,
    comments,
    events,
    issues,
    label_renames,
    labels,
    replies,
    repos,
    set_aside,
    suggestions,
    threads,
)
from bot.store.events import StoredEvent
from bot.store.feedback import Actor
from bot.store.repos import Repo
from bot.sync.lookups import Lookups
from bot.sync.renames import ReplacedRepoError, record_access
from bot.worker.answer_issues import text_digest
from bot.worker.context import Context

log = logging.getLogger(__name__)


@dataclass
class _Findings:
    """What an event leaves out, as looked up on the forge."""

    own_comments: list[CommentRecord] = field(default_factory=list)
    # Of an issue that was transferred here, or made public again.
    whole_thread: list[CommentRecord] = field(default_factory=list)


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
    findings = _Findings()
    repo = _identify(context, repo, event)
    # The next sync makes up for whatever cannot be asked now.
    with suppress(ForgeError):
        findings = _look_up(context, repo, event)
    with context.database.writing() as db:
        repos.lock(db, repo)
        has_planned = _apply(context, db, repo, event, stored, findings)
        events.finish(db, stored, context.clock.now())
    if has_planned:
        context.queue.enqueue("actions", repo.name)
    if event.kind == "repo_changed":
        context.queue.enqueue("refresh", repo.name)
    if event.kind in ("issue_deleted", "comment_deleted") or (event.issue and event.issue.confidential):
        # Comments in other repositories may have quoted it.
        for name in set(context.config.served) - {repo.name}:
            context.queue.enqueue("events", name)
    return repo


def _identify(context: Context, repo: Repo, event: Event) -> Repo:
    """Follows a renaming, and refuses an event from another repository that has taken the old name."""
    has_other_id = bool(repo.forge_id and event.repo_forge_id and repo.forge_id != event.repo_forge_id)
    if not has_other_id and event.repo_path.casefold() in ("", repo.path.casefold()):
        return repo
    try:
        repo = record_access(context.database, repo, context.forge(repo).access(repo.path))
    except ForgeError:
        if has_other_id:
            raise
    if has_other_id and event.repo_path.casefold() != repo.path.casefold():
        raise ReplacedRepoError(f"The event is from another repository, which has taken the name {event.repo_path}")
    return repo


def _look_up(context: Context, repo: Repo, event: Event) -> _Findings:
    forge = context.forge(repo)
    lookups = Lookups(forge, repo)
    thread = []
    if event.issue and event.kind != "issue_deleted":
        with context.database.reading() as db:
            lacks_thread = event.moved_here or issues.back_in_sight(db, repo, [event.issue])
        thread = forge.thread(repo.path, event.issue.number) if lacks_thread else []
    arrived = thread or ([event.comment] if event.comment else [])
    lookups.add_roles([*arrived, event.issue] if event.issue else arrived)
    if event.issue and event.kind == "issue_changed":
        lookups.add_originals([event.issue])
    return _Findings(lookups.own(arrived), thread)


def _apply(
    context: Context, db: Connection, repo: Repo, event: Event, stored: StoredEvent, findings: _Findings
) -> bool:
    """Returns True if it planned an action."""
    if event.repo_private is not None and event.repo_private != repo.private:
        repos.change(db, repo, private=event.repo_private)
    if event.label:
        _apply_to_label(db, repo, event, event.label)
    elif event.change:
        changes.save(db, repo, [event.change])
    elif event.issue and event.kind == "issue_deleted":
        issues.withhold(db, repo, event.issue.number, "deleted")
    elif event.issue:
        number = event.issue.number
        _save_issue(db, repo, event, event.issue)
        _save_comments(db, repo, event, number, findings)
        if repo.name in context.config.served:
            observe(db, repo, number, Actor(event.actor, stored.received_at))
            _ask_for_answer(db, repo, event, number, stored)
            if event.labels_added:
                return plan_for_new_labels(db, context.config, repo, number, context.clock.now())
            for issue in threads.by_number(db, repo, [number] if event.comment else []).values():
                return observe_replies(db, repo, issue, context.config.repo(repo.name), stored.received_at)
    return False


def _save_issue(db: Connection, repo: Repo, event: Event, record: IssueRecord) -> None:
    states = labels.states(db, repo, record.number)
    is_tie = record.updated_at and record.updated_at == issues.last_update(db, repo, record.number)
    if is_tie and record.labels is not None and not event.removes_labels:
        # Webhooks of one second come in any order. If a label really went in that second, the next sync tells.
        record.labels += [name for name, state in states.items() if state == "present"]
    for name, state in states.items():
        if state == "removed" and name in event.labels_added:
            # The bot never restores a label, so this is a person's choice, whoever applied it first.
            labels.change(db, repo, record.number, name, by_bot=False)
    # An "opened" event never overwrites a stored issue, which is newer even if its timestamp is the same.
    if event.kind != "issue_opened" or not threads.is_stored(db, repo, record.number):
        issues.save(db, repo, [record])


def _save_comments(db: Connection, repo: Repo, event: Event, number: int, findings: _Findings) -> None:
    comment, is_deletion = event.comment, event.kind == "comment_deleted"
    for own in findings.own_comments:
        replies.record(db, repo, number, own.id, deleted=is_deletion)
    if comment and is_deletion:
        reply = replies.find(db, repo, number)
        if reply and reply.forge_id == comment.id:
            replies.record(db, repo, number, comment.id, deleted=True)
        else:
            comments.purge(db, repo, number, comment)
            issues.mark_changed(db, repo, [number])
    elif arrived := findings.whole_thread or ([comment] if comment else []):
        issues.mark_changed(db, repo, comments.save(db, repo, arrived))


def _ask_for_answer(db: Connection, repo: Repo, event: Event, number: int, stored: StoredEvent) -> None:
    comment = event.comment
    is_own_word = comment and comment.mirrored_by is None and comment.author == event.actor
    if comment and comment.id and is_own_word and event.kind == "comment_saved" and PREFIX in comment.body:
        commands.add(db, repo, number, comment.id)
    issue, last = threads.by_number(db, repo, [number]).get(number), suggestions.find(db, repo, number)
    if issue is None:
        return
    if event.kind == "issue_opened" and (last is None or last.backlog):
        suggestions.want(db, repo, number, stored.received_at, delivery=stored.delivery, backlog=False)
    elif event.moved_here and last is None:
        suggestions.want(db, repo, number, stored.received_at, delivery=stored.delivery, backlog=True)
    elif last and last.answered_at and last.text_digest != text_digest(issue, repo):
        suggestions.want(db, repo, number, stored.received_at, delivery=stored.delivery)


def _apply_to_label(db: Connection, repo: Repo, event: Event, label: LabelRecord) -> None:
    if event.kind == "label_deleted":
        labels.remove(db, repo, label.name)
        return
    if event.label_renamed_from:
        label_renames.apply(db, repo, event.label_renamed_from, label.name)
    labels.save(db, repo, label)
