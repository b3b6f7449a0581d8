"""Reads a repository's pull requests, releases, docs and answered discussions from its forge.

A part that the token may not read is left out, and noted for `doctor`. What costs a request apiece is rationed, the
newest first, and the next sync goes on with it.
"""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from bot.base.clock import Clock
from bot.forges.changes_and_docs import Entry, Project
from bot.forges.errors import NotFoundError, RefusedError
from bot.forges.pages import Page
from bot.issues.project_records import ChangeRecord, CommitRecord, ReleaseRecord
from bot.issues.records import IssueRecord
from bot.store import changes, discussions, pages, releases, repos
from bot.store.database import Database
from bot.store.repos import Repo
from bot.sync.commits import change_named_in, picked_from
from bot.sync.history import OVERLAP
from bot.sync.retry import with_retries
from classifier import owners
from classifier.fixes.releases import Releases
from classifier.patterns import matches_any
from classifier.settings import Progress, no_progress

Part = Literal["pull requests", "releases", "docs", "discussions"]
Listed = TypeVar("Listed", ChangeRecord, IssueRecord)
Result = TypeVar("Result")
COMPARISONS_A_SYNC = 20
FILE_LISTS_A_SYNC = 20
# A pull request's files serve only to explain a regression, which is recent.
FILES_WANTED_FOR = timedelta(days=180)
MOST_FOLDERS = 40
MOST_PAGES = 300
TEXT_FILES = ("*.md", "*.mdx", "*.markdown", "*.rst", "*.txt")


class Position(BaseModel):
    """How far a list was read. All but `since` describes the reading that is under way."""

    since: datetime | None = None
    started_at: datetime | None = None
    cursor: str | None = None


class ProjectState(BaseModel):
    """Stored with the repository."""

    changes: Position = Position()
    discussions: Position = Position()
    # Those that came from the forge. One that was imported from a file stays.
    release_names: list[str] = []
    docs_digest: str | None = None
    denied: list[Part] = []

    @classmethod
    def of(cls, repo: Repo) -> "ProjectState":
        return cls.model_validate(repo.project_state or {})


def read_change(database: Database, project: Project, repo: Repo, number: int, clock: Clock) -> bool:
    """Store a pull request as the forge has it now. If it was deleted there, purge it and return False."""
    try:
        record = project.change(repo.path, number)
    except NotFoundError:
        # A token that may not read pull requests finds none at all, and that is no deletion.
        project.change_page(repo.path, clock.now(), None)
        with database.writing() as db:
            changes.purge(db, repo, number)
        return False
    with database.writing() as db:
        changes.save(db, repo, [record])
    return True


class ProjectSync:
    def __init__(
        self, database: Database, project: Project, repo: Repo, clock: Clock, progress: Progress = no_progress
    ):
        self._database, self._project, self._repo, self._clock = database, project, repo, clock
        self._progress, self._state = progress, ProjectState.of(repo)

    def run(self, doc_patterns: Collection[str], *, full: bool = False) -> list[Part]:
        """Read what changed, or with `full` everything, and return the parts that the token may not read."""
        if full:
            self._state = ProjectState(release_names=self._state.release_names)
        self._state.denied = []
        # Releases come first, so that each pull request which they hold is stored by the time they are compared.
        with self._part("releases"):
            self._read_releases()
        with self._part("pull requests"):
            self._read_changes(full=full)
        if not self._state.denied:
            self._compare_releases()
            self._read_changed_files()
        with self._part("docs"):
            self._read_docs([*owners.PATHS, *doc_patterns])
        with self._part("discussions"):
            self._read_discussions(full=full)
        return self._state.denied

    @contextmanager
    def _part(self, part: Part) -> Iterator[None]:
        try:
            yield
        except (NotFoundError, RefusedError):
            self._state.denied.append(part)
        self._save_state()

    def _read_releases(self) -> None:
        published = [record for record in self._read(self._project.releases) if not record.is_draft]
        listed = published or self._read(self._project.tags)
        names = [record.name for record in listed]
        # Notes that the forge leaves out are gone, as when only the tag of a deleted release is left.
        listed = [record.model_copy(update={"notes": record.notes}) for record in listed]
        with self._database.writing() as db:
            releases.remove(db, self._repo, set(self._state.release_names) - set(names))
            releases.save(db, self._repo, listed)
        self._state.release_names = names

    def _read_changes(self, *, full: bool) -> None:
        seen = set()
        for records in self._pages(self._project.change_page, self._state.changes):
            with self._database.writing() as db:
                changes.save(db, self._repo, records)
            seen |= {record.number for record in records}
            self._progress(f"Pull requests of {self._repo.name}", len(seen), 0)
        with self._database.reading() as db:
            unseen = changes.dated_numbers(db, self._repo) - seen if full else set()
        # Paging can skip one, so the forge is asked about each.
        for number in sorted(unseen):
            with_retries(
                self._clock, partial(read_change, self._database, self._project, self._repo, number, self._clock)
            )

    def _compare_releases(self) -> None:
        """Find the pull requests that each release holds. Where the forge cannot tell, dates decide."""
        with self._database.reading() as db:
            known = Releases(releases.everything(db, self._repo), self._repo.name)
            unknown = releases.with_unknown_changes(db, self._repo).intersection(self._state.release_names)
        for head in [each for each in reversed(known.numbered) if each.release.name in unknown][:COMPARISONS_A_SYNC]:
            commits: list[CommitRecord] | None = None
            with suppress(NotFoundError, RefusedError):
                if base := known.before(head):
                    commits = self._read(self._project.commits_between, base.release.name, head.release.name)
            newest = max((commit.made_at for commit in commits or () if commit.made_at), default=None)
            found = ReleaseRecord(name=head.release.name, published_at=head.release.published_at or newest)
            found.changes = self._merged_by(commits or [])
            with self._database.writing() as db:
                releases.save(db, self._repo, [found])

    def _merged_by(self, commits: list[CommitRecord]) -> list[int]:
        hashes = [sha for commit in commits for sha in (commit.sha, *picked_from(commit.message))]
        named = set(filter(None, (change_named_in(commit.message) for commit in commits)))
        with self._database.reading() as db:
            merged = [number for number, it in changes.by_number(db, self._repo, named).items() if it.merged_at]
            return sorted({*merged, *changes.by_merge_commit(db, self._repo, hashes).values()})

    def _read_changed_files(self) -> None:
        with self._database.reading() as db:
            numbers = changes.lacking_files(db, self._repo, self._clock.now() - FILES_WANTED_FOR, FILE_LISTS_A_SYNC)
        for number in numbers:
            files = []
            with suppress(NotFoundError, RefusedError):
                files = self._read(self._project.changed_files, number)
            with self._database.writing() as db:
                changes.set_files(db, self._repo, number, files)

    def _read_docs(self, patterns: Collection[str]) -> None:
        """The root's listing tells whether anything below it has changed."""
        top = _entries_to_read(self._read(self._project.folder, ""), patterns)
        digest = hashlib.sha256(repr((list(patterns), top)).encode()).hexdigest()
        if digest == self._state.docs_digest:
            return
        files = _files_under(top, patterns, partial(self._read, self._project.folder))
        with self._database.writing() as db:
            stored = pages.hashes(db, self._repo)
            pages.remove(db, self._repo, stored.keys() - {file.path for file in files})
        for file in (file for file in files if stored.get(file.path) != file.sha):
            page = self._read(self._project.page, file)
            with self._database.writing() as db:
                pages.save(db, self._repo, [page])
        self._state.docs_digest = digest

    def _read_discussions(self, *, full: bool) -> None:
        seen = set()
        for records in self._pages(self._project.discussion_page, self._state.discussions):
            seen |= {record.number for record in records}
            if records:
                with self._database.writing() as db:
                    discussions.save(db, self._repo, records)
        if full:
            with self._database.writing() as db:
                discussions.withhold(db, self._repo, discussions.numbers(db, self._repo) - seen)

    def _pages(
        self, read: Callable[[str, datetime | None, str | None], Page[Listed]], position: Position
    ) -> Iterator[list[Listed]]:
        """Yield each page's valid items, and note the position once the caller has stored them."""
        position.started_at = position.started_at or self._clock.now()
        while True:
            page = self._read(read, position.since, position.cursor)
            yield page.items
            position.cursor = page.next_cursor
            if page.next_cursor is None:
                position.since, position.started_at = position.started_at - OVERLAP, None
                return
            self._save_state()

    def _read(self, read: Callable[..., Result], *arguments: Any) -> Result:
        return with_retries(self._clock, partial(read, self._repo.path, *arguments))

    def _save_state(self) -> None:
        with self._database.writing() as db:
            repos.change(db, self._repo, project_state=self._state.model_dump(mode="json"))


def _entries_to_read(entries: Sequence[Entry], patterns: Collection[str]) -> list[Entry]:
    """Keep the text files that a pattern names, and the folders on the way to one. `*` stops at a slash."""
    return [entry for entry in entries if any(_fits(entry, pattern.strip("/").split("/")) for pattern in patterns)]


def _files_under(top: Sequence[Entry], patterns: Collection[str], folder: Callable[[str], list[Entry]]) -> list[Entry]:
    entries, opened = list(top), 0
    for entry in entries:
        if entry.is_folder and opened < MOST_FOLDERS:
            entries += _entries_to_read(folder(entry.path), patterns)
            opened += 1
    # Past the limit, the files of the later patterns are left out.
    files = (it for pattern in patterns for it in _entries_to_read(entries, [pattern]) if not it.is_folder)
    return list({it.path: it for it in files}.values())[:MOST_PAGES]


def _fits(entry: Entry, pattern: list[str]) -> bool:
    names = entry.path.split("/")
    is_text = "." not in names[-1] or matches_any(names[-1], TEXT_FILES)
    is_at_depth = len(names) < len(pattern) if entry.is_folder else is_text and len(names) == len(pattern)
    return is_at_depth and all(matches_any(name, [part]) for name, part in zip(names, pattern, strict=False))
