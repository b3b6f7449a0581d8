"""Reads a repository's issues, comments and labels from its forge. It never writes there.

The cursor is saved after each page, so an interrupted sync goes on where it stopped. An issue or a comment that cannot
be read or stored is set aside, and the sync goes on.
"""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from bot.base.clock import Clock
from bot.forges.errors import ForgeError, NotFoundError, RefusedError
from bot.forges.interface import Forge
from bot.forges.pages import Page
from bot.issues.records import CommentRecord, IssueRecord, Post
from bot.store import comments, discussions, issues, replies, repos, set_aside, threads
from bot.store.database import Database
from bot.store.repos import Repo
from bot.sync.lookups import Lookups
from bot.sync.renames import read_access, read_labels
from bot.sync.retry import with_retries
from classifier.settings import Progress, no_progress

log = logging.getLogger(__name__)
# Covers clocks that disagree, and changes that reach a forge's lists late.
OVERLAP = timedelta(minutes=10)
NEWEST_WINDOWS = (timedelta(weeks=1), timedelta(weeks=8), timedelta(weeks=104))
ENOUGH_NEWEST, MOST_NEWEST_PAGES = 100, 5
TIME_FOR_NEWEST = timedelta(seconds=20)
Listed = TypeVar("Listed", IssueRecord, CommentRecord)


class SyncState(BaseModel):
    """Stored with the repository. All but `since` describes the sync that is under way."""

    since: datetime | None = None
    started_at: datetime | None = None
    stage: Literal["issues", "comments"] = "issues"
    cursor: str | None = None
    newest_change: datetime | None = None


@dataclass
class SyncReport:
    issues_seen: set[int] = field(default_factory=set)
    comments_seen: set[str | None] = field(default_factory=set)
    changed: set[int] = field(default_factory=set)
    purged: int = 0
    set_aside: int = 0


class Sync:
    def __init__(self, database: Database, forge: Forge, repo: Repo, clock: Clock, progress: Progress = no_progress):
        self._database, self._forge, self._repo, self._clock, self._progress = database, forge, repo, clock, progress
        self._lookups = Lookups(forge, repo)
        self._state = SyncState.model_validate(repo.sync_state)
        self._report, self._page_read_at = SyncReport(), clock.now()

    def run(self, *, full: bool = False) -> SyncReport:
        """Reads what changed since the last sync. A full sync reads everything, and purges what is gone."""
        if full:
            self._state = SyncState()
        state = self._state
        state.started_at = state.started_at or self._clock.now()
        self._read_repo_and_labels()
        if state.stage == "issues":
            self._read_pages("issue", self._forge.issue_page, self._store_issues)
            state.stage, state.cursor = "comments", None
        self._read_pages("comment", self._forge.comment_page, self._store_comments)
        if full:
            self._purge_what_is_gone()
        # What changed while we were reading may have been passed already, so the next sync starts before this one.
        since = min(state.started_at, state.newest_change) - OVERLAP if state.newest_change else state.since
        with self._database.writing() as db:
            repos.change(
                db, self._repo, synced_at=self._clock.now(), sync_state=SyncState(since=since).model_dump(mode="json")
            )
        return self._report

    def read_newest(self) -> None:
        """Reads a few pages of what changed lately, ahead of a long first sync, whose position it leaves alone."""
        now = self._clock.now()
        for since in (now - window for window in NEWEST_WINDOWS):
            self._read_a_few(self._forge.issue_page, self._store_issues, since, now + TIME_FOR_NEWEST / 2)
            if len(self._report.issues_seen) >= ENOUGH_NEWEST:
                break
        self._read_a_few(self._forge.comment_page, self._store_comments, since, now + TIME_FOR_NEWEST)

    def _read_a_few(
        self,
        read: Callable[[str, datetime | None, str | None], Page[Listed]],
        store: Callable[[list[Listed]], None],
        since: datetime,
        deadline: datetime,
    ) -> None:
        cursor = None
        for _ in range(MOST_NEWEST_PAGES):
            page = self._read_page(read, since, cursor)
            if page.items:
                store(page.items)
            if (cursor := page.next_cursor) is None or self._clock.now() >= deadline:
                return

    def _read_repo_and_labels(self) -> None:
        self._repo = with_retries(self._clock, partial(read_access, self._database, self._forge, self._repo))
        self._lookups = Lookups(self._forge, self._repo)
        with_retries(self._clock, partial(read_labels, self._database, self._forge, self._repo, self._clock))

    def _read_page(
        self,
        read: Callable[[str, datetime | None, str | None], Page[Listed]],
        since: datetime | None,
        cursor: str | None,
    ) -> Page[Listed]:
        self._page_read_at = self._clock.now()
        return with_retries(self._clock, partial(read, self._repo.path, since, cursor))

    def _read_pages(
        self,
        kind: set_aside.Item,
        read: Callable[[str, datetime | None, str | None], Page[Listed]],
        store: Callable[[list[Listed]], None],
    ) -> None:
        while True:
            page = self._read_page(read, self._state.since, self._state.cursor)
            for invalid in page.invalid:
                self._set_aside(kind, invalid.number, invalid.error)
            self._store_or_set_aside(kind, page.items, store)
            self._save_cursor(page.items, page.next_cursor)
            if page.next_cursor is None:
                return

    def _store_or_set_aside(
        self, kind: set_aside.Item, items: list[Listed], store: Callable[[list[Listed]], None]
    ) -> None:
        """Stores the items together or, after an unexpected error, one by one to find the item that caused it."""
        try:
            if items:
                store(items)
        except (ForgeError, *set_aside.DATABASE_OUTAGE):
            raise
        except Exception as error:
            if len(items) == 1:
                self._set_aside(kind, items[0].number if isinstance(items[0], IssueRecord) else items[0].issue, error)
            else:
                for item in items:
                    self._store_or_set_aside(kind, [item], store)

    def _set_aside(self, kind: set_aside.Item, number: int | None, error: Exception) -> None:
        # A validation error quotes the text that it refused.
        details = None if isinstance(error, ValidationError) else error
        log.warning("Set aside: %s (#%s), as %s.", kind, number, set_aside.reason(error), exc_info=details)
        with self._database.writing() as db:
            set_aside.add(db, self._repo, kind, number, error, self._clock.now())
        self._report.set_aside += 1
        if kind == "issue" and number is not None:
            self._report.issues_seen.add(number)

    def _store_issues(self, records: list[IssueRecord]) -> None:
        with_retries(self._clock, partial(self._lookups.add_originals, records))
        with self._database.reading() as db:
            back = issues.back_in_sight(db, self._repo, records)
        threads_back = [with_retries(self._clock, partial(self._forge.thread, self._repo.path, n)) for n in back]
        with_retries(self._clock, partial(self._lookups.add_roles, [*records, *chain(*threads_back)]))
        with self._database.writing() as db:
            changed = issues.save(db, self._repo, records, self._page_read_at)
            for thread in threads_back:
                comments.save(db, self._repo, thread)
        self._report.changed |= changed
        self._report.issues_seen |= {issue.number for issue in records}
        self._progress(f"Issues of {self._repo.name}", len(self._report.issues_seen), 0)

    def _store_comments(self, records: list[CommentRecord]) -> None:
        with_retries(self._clock, partial(self._lookups.add_roles, records))
        own: list[CommentRecord] = []
        # With no token there is no account to ask for, and no comment of ours either.
        with suppress(RefusedError):
            own = with_retries(self._clock, partial(self._lookups.own, records))
        with self._database.writing() as db:
            repos.lock(db, self._repo)
            changed = comments.save(db, self._repo, records)
            issues.mark_changed(db, self._repo, changed)
            for comment in own:
                self._record_own_comment(db, comment)
        self._report.changed |= changed
        self._report.comments_seen |= {comment.id for comment in records}
        self._progress(f"Comments of {self._repo.name}", len(self._report.comments_seen), 0)

    def _record_own_comment(self, db: Connection, comment: CommentRecord) -> None:
        """Records the comment with its date, so that the hourly cap counts it even if this store did not send it."""
        number = comment.issue or 0
        replies.record(db, self._repo, number, comment.id)
        if (reply := replies.find(db, self._repo, number)) and not reply.sent_at:
            replies.change(db, self._repo, number, sent_at=comment.created_at)

    def _save_cursor(self, items: Sequence[Post], cursor: str | None) -> None:
        changes = [self._state.newest_change, *(item.updated_at for item in items)]
        self._state.newest_change = max(filter(None, changes), default=None)
        self._state.cursor = cursor or self._state.cursor
        with self._database.writing() as db:
            repos.change(db, self._repo, sync_state=self._state.model_dump(mode="json"))

    def _purge_what_is_gone(self) -> None:
        """Purges what the sync did not see. Paging can skip an item, so the forge is asked about each one first."""
        repo, report = self._repo, self._report
        with self._database.reading() as db:
            elsewhere = discussions.numbers(db, repo)
            unseen_issues = threads.numbers(db, repo) - report.issues_seen - elsewhere
        for number in sorted(unseen_issues):
            try:
                with_retries(self._clock, partial(self._forge.issue, repo.path, number))
            except NotFoundError:
                with self._database.writing() as db:
                    issues.withhold(db, repo, number, "missing", updated_at=None)
                report.purged += 1
        with self._database.reading() as db:
            unseen = {
                id_: number for id_, number in comments.forge_ids(db, repo).items() if id_ not in report.comments_seen
            }
        for number in set(unseen.values()) - elsewhere:
            kept = {comment.id for comment in with_retries(self._clock, partial(self._forge.thread, repo.path, number))}
            with self._database.writing() as db:
                for gone in (id_ for id_, parent in unseen.items() if parent == number and id_ not in kept):
                    comments.purge(db, repo, number, CommentRecord(id=gone))
                    report.purged += 1
                issues.mark_changed(db, repo, [number])
