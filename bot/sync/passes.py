"""Reads a forge's paged lists, so that the reading can stop after any page and go on later.

A recent pass reads what changed since the last one. A whole pass reads everything: at first, or to find deletions. The
two keep their own places, so a long history that is half read never hides what is new.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from statistics import median
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from sqlalchemy import Connection

from bot.base.clock import Clock
from bot.forges.pages import Page
from bot.issues.project_records import ChangeRecord
from bot.issues.records import CommentRecord, IssueRecord
from bot.store import operations
from bot.store.database import Database
from bot.store.repos import Repo
from bot.sync.retry import with_retries
from classifier.settings import Progress

Listed = TypeVar("Listed", IssueRecord, CommentRecord, ChangeRecord)
# Asked before each request that can wait for a later sync.
MayGoOn = Callable[[], bool]
# Covers clocks that disagree, and changes that reach a forge's lists late.
OVERLAP = timedelta(minutes=10)


def always() -> bool:
    return True


@dataclass
class Allowance:
    """Lets long reading go on until a deadline, and while more than the share `reserve` of the quota is left."""

    database: Database
    repo: Repo
    clock: Clock
    reserve: float
    deadline: datetime | None = None
    # Set once it has said no.
    resume_at: datetime | None = None

    def __call__(self) -> bool:
        now = self.clock.now()
        with self.database.reading() as db:
            quotas = operations.quotas_for(db, now, self.repo)
        waits = [it.resets_at for it in quotas if it.remaining <= it.limit * self.reserve]
        if self.deadline and now >= self.deadline:
            waits.append(now)
        self.resume_at = max(waits, default=self.resume_at)
        return not waits


class Pass(BaseModel):
    started_at: datetime
    # Which of the lists it has come to, and how far in it.
    stage: int = 0
    cursor: str | None = None
    count: int = 0
    highest_number: int = 0
    newest_change: datetime | None = None
    # For each list, the keys of stored items that it has not shown yet. None unless deletions are looked for.
    unseen: list[set[str]] | None = None


class Position(BaseModel):
    """What changed before `since` is stored, or is left to the whole pass."""

    since: datetime | None = None
    recent: Pass | None = None
    whole: Pass | None = None

    @property
    def lacks_history(self) -> bool:
        return self.whole is not None and self.whole.unseen is None


@dataclass(frozen=True)
class Listing(Generic[Listed]):
    name: str
    read: Callable[[str, datetime | None, str | None], Page[Listed]]
    # Stores a page, and gives the keys of its items.
    store: Callable[[Page[Listed]], Iterable[object]]
    stored_keys: Callable[[Connection], Iterable[object]]
    purge_if_gone: Callable[[str], object]
    is_newest_first: bool = True


@dataclass
class Reader:
    database: Database
    repo: Repo
    clock: Clock
    progress: Progress
    may_go_on: MayGoOn
    position: Position
    save: Callable[[], None]
    listings: Sequence[Listing[Any]]
    # Go by the forge's dates, which is right even if its clock is far behind, and reads the last change again.
    distrusts_clock: bool = False

    def run(self, *, has_changed: bool, full: bool) -> None:
        position, now = self.position, self.clock.now()
        if position.since and (has_changed or position.recent):
            position.recent = position.recent or Pass(started_at=now)
            self._read(position.recent, position.since, always)
            self._advance(position.recent)
            position.recent = None
        if not position.whole and (full or (has_changed and not position.since)):
            position.whole = Pass(started_at=now, unseen=self._stored_keys() if full else None)
        try:
            if position.whole and self._read(position.whole, None, self.may_go_on) and self._purge(position.whole):
                position.whole = None
        finally:
            self.save()

    def _read(self, this: Pass, since: datetime | None, may_go_on: MayGoOn) -> bool:
        """True once it is through all the lists."""
        whole = self.position.whole
        while this.stage < len(self.listings):
            if not may_go_on():
                return False
            listing = self.listings[this.stage]
            page = with_retries(self.clock, partial(listing.read, self.repo.path, since, this.cursor))
            seen = set(map(str, listing.store(page)))
            if whole and whole.unseen:
                whole.unseen[this.stage] -= seen
            done, total = _count(this, listing, page)
            if page.next_cursor is None:
                this.stage, this.count = this.stage + 1, 0
            this.cursor = page.next_cursor
            if this is whole:
                self._advance(this)
            # Many keys are too much to write for each page.
            if page.next_cursor and not (whole and whole.unseen):
                self.save()
            if page.items:
                self.progress(f"{listing.name} of {self.repo.name}", done, total if this is whole else 0)
        return True

    def _advance(self, this: Pass) -> None:
        """What changed while it was reading may have been passed already, so the next pass starts before it."""
        reached = this.newest_change if self.distrusts_clock else this.started_at
        if reached:
            since = min(this.started_at, reached) - OVERLAP
            self.position.since = max(since, self.position.since or since)

    def _stored_keys(self) -> list[set[str]]:
        with self.database.reading() as db:
            return [set(map(str, listing.stored_keys(db))) for listing in self.listings]

    def _purge(self, whole: Pass) -> bool:
        """Paging can skip an item, so the forge is asked about each one that was not seen."""
        for stage, (listing, unseen) in enumerate(zip(self.listings, whole.unseen or (), strict=False)):
            unseen &= self._stored_keys()[stage] if unseen else set()
            for key in sorted(unseen):
                if not self.may_go_on():
                    return False
                with_retries(self.clock, partial(listing.purge_if_gone, key))
                unseen.remove(key)
        return True


def _count(this: Pass, listing: Listing[Any], page: Page[Any]) -> tuple[int, int]:
    """Gives how many items are read, and how many there seem to be, by how far the issues' numbers have come."""
    numbers = [item.issue or 0 if isinstance(item, CommentRecord) else item.number for item in page.items]
    this.count += len(numbers)
    this.highest_number = max([this.highest_number, 1, *numbers])
    this.newest_change = max(filter(None, [this.newest_change, *(it.updated_at for it in page.items)]), default=None)
    if not (numbers and page.next_cursor):
        return this.count, this.count
    reached = median(numbers[-9:]) / this.highest_number
    share = 1 - reached if listing.is_newest_first else reached
    return this.count, round(this.count / share) if share else 0
