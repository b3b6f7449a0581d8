"""Works out what of an event is still true. Webhooks come late, out of order or a second time.

An event is believed where it is plainly newer than the store, or makes something more private. Wherever else it
differs from the store, the forge is asked. What cannot be asked now is left to the next sync.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Row

from bot.actions.check_citations import purge_private_sources
from bot.forges.errors import ForgeError, NotFoundError
from bot.forges.events import Event
from bot.issues.records import CommentRecord, IssueRecord, Post
from bot.store import comments, issue_labels, issues
from bot.store.repos import Repo
from bot.sync.changes_and_docs import read_change
from bot.sync.lookups import Lookups
from bot.sync.passes import OVERLAP
from bot.sync.renames import ReplacedRepoError, forget_visibility, read_access, read_labels
from bot.worker.context import Context


@dataclass
class Facts:
    """What is to be stored of an event's issue and comments."""

    read_at: datetime
    issue: IssueRecord | None = None
    comments: list[CommentRecord] = field(default_factory=list)
    own_comments: list[CommentRecord] = field(default_factory=list)


def identify(context: Context, repo: Repo, event: Event) -> Repo:
    """Follows a new name or visibility, and refuses an event from another repository that has taken the old name."""
    has_other_id = bool(repo.forge_id and event.repo_forge_id and repo.forge_id != event.repo_forge_id)
    has_other_visibility = event.repo_private not in (None, repo.private)
    if not (has_other_id or has_other_visibility) and event.repo_path.casefold() in ("", repo.path.casefold()):
        return repo
    # An old "private" is as unsafe as an old "public", as it would let a private upstream in.
    if has_other_visibility and not has_other_id:
        forget_visibility(context.database, repo)
    try:
        read_access(context.database, context.forge(repo), repo)
    except ForgeError:
        if has_other_id:
            raise
    finally:
        purge_private_sources(context)
    repo = context.repo(repo.name)
    if has_other_id and event.repo_path.casefold() != repo.path.casefold():
        raise ReplacedRepoError(f"The event is from another repository, which has taken the name {event.repo_path}")
    return repo


def current_facts(context: Context, repo: Repo, event: Event, received_at: datetime) -> Facts:
    """Labels and pull requests are always read from the forge, and stored at once."""
    forge, facts = context.forge(repo), Facts(context.clock.now())
    with suppress(ForgeError):
        if event.change:
            read_change(context.database, forge.project, repo, event.change.number, context.clock)
        if event.kind in ("labels_changed", "issue_opened"):
            _read_labels_once(context, repo, received_at)
    if not event.issue or event.kind == "issue_deleted":
        return facts
    facts.issue = _current_issue(context, repo, event.issue, received_at)
    lookups = Lookups(forge, repo)
    with suppress(ForgeError):
        facts.comments = _current_comments(context, repo, event, facts.issue)
        lookups.add_roles([*facts.comments, facts.issue] if facts.issue else facts.comments)
        if facts.issue and event.kind == "issue_changed":
            lookups.add_originals([facts.issue])
        facts.own_comments = lookups.own(facts.comments)
    return facts


def _read_labels_once(context: Context, repo: Repo, received_at: datetime) -> None:
    """One reading serves all the events that had arrived by then."""
    read_at = context.repo(repo.name).labels_read_at
    if not (read_at and read_at > received_at):
        read_labels(context.database, context.forge(repo), repo, context.clock)


def _current_issue(context: Context, repo: Repo, told: IssueRecord, received_at: datetime) -> IssueRecord | None:
    with context.database.reading() as db:
        row = issues.rows(db, repo, [told.number]).get(told.number)
        stored_labels = issue_labels.on_forge(db, repo, told.number)
    if told.confidential or (row is None and (told.updated_at or received_at) > received_at - OVERLAP):
        return told
    is_newer = row and not row.withheld and _is_newer(told, row)
    # Even a newer event may be from before the bot's own last change to the labels, so its list is never stored.
    unlabelled = told.model_copy(update={"labels": None})
    has_other_labels = told.labels is not None and set(told.labels) != stored_labels
    if not has_other_labels and (is_newer or (row and _says_the_same(told, row))):
        return unlabelled
    try:
        if has_other_labels:
            _read_labels_once(context, repo, received_at)
        current = context.forge(repo).issue(repo.path, told.number)
    except NotFoundError:
        return None
    except ForgeError:
        return told if row is None else unlabelled if is_newer else None
    # On GitCode, only a webhook tells that the last label is gone.
    return current.model_copy(update={"labels": []}) if current.labels is None and told.labels == [] else current


def _current_comments(context: Context, repo: Repo, event: Event, issue: IssueRecord | None) -> list[CommentRecord]:
    """Gives the whole thread of an issue that was transferred here, or made public again."""
    assert event.issue
    number, told = event.issue.number, event.comment
    with context.database.reading() as db:
        lacks_thread = event.moved_here or (issue and issues.back_in_sight(db, repo, [issue]))
        row = comments.find(db, repo, number, told.id) if told and told.id else None
    if told and event.kind == "comment_deleted":
        return [told]
    if lacks_thread or (told and row and told.body != row.body and not (told.is_spam or _is_newer(told, row))):
        return context.forge(repo).thread(repo.path, number)
    return [told] if told else []


def _is_newer(told: Post, row: Row[Any]) -> bool:
    """Forges count in whole seconds, so a tie tells nothing."""
    return bool(told.updated_at and (row.updated_at is None or told.updated_at > row.updated_at))


def _says_the_same(told: IssueRecord, row: Row[Any]) -> bool:
    said = told.title, told.body, told.state, told.state_reason, told.assignees
    return not row.withheld and said == (row.title, row.body, row.state, row.state_reason, row.assignees or [])
