"""Reads a repository's issues, comments and labels from its forge. It never writes there.

An issue or a comment that cannot be read or stored is set aside, and the sync goes on.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache, partial
from itertools import chain
from typing import Any, TypeVar

from pydantic import ValidationError
from sqlalchemy import Connection

from bot.base.clock import Clock
from bot.forges.changes_and_docs import Marks
from bot.forges.errors import ForgeError, NotFoundError, RefusedError
from bot.forges.interface import Forge
from bot.forges.pages import Page
from bot.issues.records import CommentRecord, IssueRecord
from bot.store import comments, discussions, issues, replies, repos, set_aside, threads
from bot.store.database import Database
from bot.store.repos import Repo
from bot.sync.lookups import Lookups
from bot.sync.passes import Listing, MayGoOn, Position, Reader, always
from bot.sync.renames import read_access, read_labels
from bot.sync.retry import with_retries
from classifier.settings import Progress, no_progress

log = logging.getLogger(__name__)
NEWEST_WINDOWS = (timedelta(weeks=1), timedelta(weeks=8), timedelta(weeks=104))
ENOUGH_NEWEST, MOST_NEWEST_PAGES = 100, 5
TIME_FOR_NEWEST = timedelta(seconds=20)
Listed = TypeVar("Listed", IssueRecord, CommentRecord)
Read = Callable[[str, datetime | None, str | None], Page[Listed]]


class SyncState(Position):
    """Stored with the repository."""

    mark: str | None = None

    @classmethod
    def of(cls, repo: Repo) -> "SyncState":
        return cls.model_validate(repo.sync_state)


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
        self._state = SyncState.of(repo)
        self._report, self._page_read_at = SyncReport(), clock.now()

    def run(self, *, full: bool = False, marks: Marks | None = None, may_go_on: MayGoOn = always) -> SyncReport:
        """Reads what changed since the last sync. A full sync reads everything, and purges what is gone."""
        state, mark = self._state, (marks or {}).get("issues")
        has_changed = full or mark is None or mark != state.mark or self._repo.private is None
        if has_changed:
            self._read_repo_and_labels()
        reading = (self._database, self._repo, self._clock, self._progress, may_go_on)
        Reader(*reading, state, self._save_state, self._listings(), distrusts_clock=True).run(
            has_changed=has_changed, full=full
        )
        state.mark = mark
        is_whole = self._repo.synced_at or not state.whole
        self._save_state(synced_at=self._clock.now() if is_whole else None)
        return self._report

    def has_news(self) -> bool:
        """Whether an issue has changed since the last sync, for one request that is the same each time."""
        listed = self._forge.issue_page(self._repo.path, self._state.since, None).items
        with self._database.reading() as db:
            stored = issues.rows(db, self._repo, [issue.number for issue in listed])
        return any(it.number not in stored or it.updated_at != stored[it.number].updated_at for it in listed)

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
        read: Read[Listed],
        store: Callable[[list[Listed]], None],
        since: datetime,
        deadline: datetime,
    ) -> None:
        cursor = None
        for _ in range(MOST_NEWEST_PAGES):
            page = with_retries(self._clock, partial(self._timed(read), self._repo.path, since, cursor))
            if page.items:
                store(page.items)
            if (cursor := page.next_cursor) is None or self._clock.now() >= deadline:
                return

    def _read_repo_and_labels(self) -> None:
        self._repo = with_retries(self._clock, partial(read_access, self._database, self._forge, self._repo))
        self._lookups = Lookups(self._forge, self._repo)
        with_retries(self._clock, partial(read_labels, self._database, self._forge, self._repo, self._clock))

    def _timed(self, read: Read[Listed]) -> Read[Listed]:
        def noting_the_time(path: str, since: datetime | None, cursor: str | None) -> Page[Listed]:
            self._page_read_at = self._clock.now()
            return read(path, since, cursor)

        return noting_the_time

    def _listings(self) -> list[Listing[Any]]:
        repo = self._repo

        def issue_keys(db: Connection) -> set[int]:
            return threads.numbers(db, repo) - discussions.numbers(db, repo)

        def comment_keys(db: Connection) -> list[str]:
            elsewhere = discussions.numbers(db, repo)
            return [
                f"{number} {id_}" for id_, number in comments.forge_ids(db, repo).items() if number not in elsewhere
            ]

        def store_issues(page: Page[IssueRecord]) -> list[int | None]:
            self._store_page("issue", page, self._store_issues)
            return [it.number for it in page.items] + [it.number for it in page.invalid]

        def store_comments(page: Page[CommentRecord]) -> list[str]:
            self._store_page("comment", page, self._store_comments)
            return [f"{it.issue} {it.id}" for it in page.items]

        purge_comment = partial(self._purge_comment_if_gone, lru_cache(1)(partial(self._forge.thread, repo.path)))
        return [
            Listing("Issues", self._timed(self._forge.issue_page), store_issues, issue_keys, self._purge_issue_if_gone),
            Listing("Comments", self._forge.comment_page, store_comments, comment_keys, purge_comment, False),
        ]

    def _store_page(self, kind: set_aside.Item, page: Page[Listed], store: Callable[[list[Listed]], None]) -> None:
        for invalid in page.invalid:
            self._set_aside(kind, invalid.number, invalid.error)
        self._store_or_set_aside(kind, page.items, store)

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

    def _record_own_comment(self, db: Connection, comment: CommentRecord) -> None:
        """Records the comment with its date, so that the hourly cap counts it even if this store did not send it."""
        number = comment.issue or 0
        replies.record(db, self._repo, number, comment.id)
        if (reply := replies.find(db, self._repo, number)) and not reply.sent_at:
            replies.change(db, self._repo, number, sent_at=comment.created_at)

    def _save_state(self, **values: Any) -> None:
        with self._database.writing() as db:
            repos.change(db, self._repo, sync_state=self._state.model_dump(mode="json"), **values)

    def _purge_issue_if_gone(self, key: str) -> None:
        try:
            self._forge.issue(self._repo.path, int(key))
        except NotFoundError:
            with self._database.writing() as db:
                issues.withhold(db, self._repo, int(key), "missing", updated_at=None)
            self._report.purged += 1

    def _purge_comment_if_gone(self, thread: Callable[[int], list[CommentRecord]], key: str) -> None:
        number, _, comment_id = key.partition(" ")
        # A pass can take days, and the whole issue may have gone since. The next one purges that.
        with suppress(NotFoundError):
            if all(comment.id != comment_id for comment in thread(int(number))):
                with self._database.writing() as db:
                    comments.purge(db, self._repo, int(number), CommentRecord(id=comment_id))
                    issues.mark_changed(db, self._repo, [int(number)])
                self._report.purged += 1
