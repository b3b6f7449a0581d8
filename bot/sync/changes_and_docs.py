"""Reads a repository's pull requests, releases, docs and answered discussions from its forge.

A part that the token may not read is left out, and one that fails is left to the next sync. What costs a request apiece
is rationed, the newest first.
"""

import hashlib
import logging
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from bot.base.clock import Clock
from bot.forges.changes_and_docs import Entry, Marks, Project
from bot.forges.errors import BadTokenError, NotFoundError, RateLimitedError, RefusedError, UnavailableError
from bot.forges.pages import Page
from bot.issues.project_records import ChangeRecord, CommitRecord, ReleaseRecord
from bot.issues.records import IssueRecord
from bot.store import changes, discussions, pages, releases, repos
from bot.store.database import Database
from bot.store.repos import Repo
from bot.sync.commits import change_named_in, picked_from
from bot.sync.passes import Listing, MayGoOn, Position, Reader, always
from bot.sync.retry import with_retries
from classifier import owners
from classifier.fixes.releases import Releases
from classifier.patterns import matches_any
from classifier.settings import Progress, no_progress

log = logging.getLogger(__name__)
Part = Literal["pull requests", "releases", "docs", "discussions"]
Result = TypeVar("Result")
COMPARISONS_A_SYNC = 20
FILE_LISTS_A_SYNC = 20
# A pull request's files serve only to explain a regression, which is recent.
FILES_WANTED_FOR = timedelta(days=180)
MOST_FOLDERS = 40
MOST_PAGES = 300
TEXT_FILES = ("*.md", "*.mdx", "*.markdown", "*.rst", "*.txt")


class ProjectState(BaseModel):
    """Stored with the repository."""

    changes: Position = Position()
    discussions: Position = Position()
    # Those that came from the forge. One that was imported from a file stays.
    release_names: list[str] = []
    docs_digest: str | None = None
    denied: list[Part] = []
    # As the forge gave them when each part was last read.
    marks: dict[Part, str | None] = {}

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
        self._may_go_on: MayGoOn = always
        self.failures: dict[Part, UnavailableError] = {}

    def run(
        self,
        doc_patterns: Collection[str],
        *,
        full: bool = False,
        marks: Marks | None = None,
        may_go_on: MayGoOn = always,
    ) -> list[Part]:
        """Read what changed, or with `full` everything, and return the parts that the token may not read."""
        state, patterns, self._may_go_on = self._state, [*owners.PATHS, *doc_patterns], may_go_on
        current = dict(marks or {})
        current["docs"] = current.get("docs") and _digest(patterns, current["docs"])
        if full:
            state.docs_digest = None

        def update(part: Part, read: Callable[[bool], bool], position: Position | None = None) -> None:
            mark = current.get(part)
            has_changed = full or mark is None or mark != state.marks.get(part, "")
            if has_changed or (position and position.whole):
                # Until it is read, the next sync must try again.
                state.marks[part] = None
                state.marks[part] = mark if self._attempt(part, partial(read, has_changed), position) else None
                self._save_state()

        names = state.release_names
        # Releases come first, so that each pull request which they hold is stored by the time they are compared.
        update("releases", lambda _: self._read_releases())
        if state.release_names != names:
            state.marks["pull requests"] = None
        update("pull requests", partial(self._read_list, state.changes, self._changes(), full), state.changes)
        if not ({"releases", "pull requests"} & {*state.denied, *self.failures} or state.changes.lacks_history):
            with suppress(UnavailableError):
                self._compare_releases()
                self._read_changed_files()
        update("docs", lambda _: self._read_docs(patterns))
        update("discussions", partial(self._read_list, state.discussions, self._discussions(), full), state.discussions)
        return state.denied

    def _attempt(self, part: Part, read: Callable[[], bool], position: Position | None) -> bool:
        """False if there is more to do before the part next changes."""
        denied = self._state.denied
        denied[:] = [other for other in denied if other != part]
        try:
            try:
                return read()
            except BadTokenError:
                raise
            except (NotFoundError, RefusedError):
                if position and position.whole:
                    position.since = position.whole = None
                if not self._read(self._project.is_switched_off, part):
                    denied.append(part)
                return True
        except UnavailableError as error:
            log.warning(
                "The %s of %s could not be read, and are left to the next sync: %s", part, self._repo.name, error
            )
            self.failures[part] = error
            return False

    def _read_releases(self) -> bool:
        published = [record for record in self._read(self._project.releases) if not record.is_draft]
        listed = published or self._read(self._project.tags)
        names = [record.name for record in listed]
        # Notes that the forge leaves out are gone, as when only the tag of a deleted release is left.
        listed = [record.model_copy(update={"notes": record.notes}) for record in listed]
        with self._database.writing() as db:
            releases.remove(db, self._repo, set(self._state.release_names) - set(names))
            releases.save(db, self._repo, listed)
        self._state.release_names = names
        return True

    def _read_list(self, position: Position, listing: Listing[Any], full: bool, has_changed: bool) -> bool:
        reading = (self._database, self._repo, self._clock, self._progress, self._may_go_on)
        Reader(*reading, position, self._save_state, [listing]).run(has_changed=has_changed, full=full)
        return True

    def _changes(self) -> Listing[ChangeRecord]:
        def store(page: Page[ChangeRecord]) -> list[int]:
            with self._database.writing() as db:
                changes.save(db, self._repo, page.items)
            return [record.number for record in page.items]

        def purge_if_gone(key: str) -> None:
            read_change(self._database, self._project, self._repo, int(key), self._clock)

        stored = partial(changes.dated_numbers, repo=self._repo)
        return Listing("Pull requests", self._project.change_page, store, stored, purge_if_gone)

    def _discussions(self) -> Listing[IssueRecord]:
        def store(page: Page[IssueRecord]) -> list[int]:
            if page.items:
                with self._database.writing() as db:
                    discussions.save(db, self._repo, page.items)
            return [record.number for record in page.items]

        def purge(key: str) -> None:
            with self._database.writing() as db:
                discussions.withhold(db, self._repo, [int(key)])

        stored = partial(discussions.numbers, repo=self._repo)
        return Listing("Discussions", self._project.discussion_page, store, stored, purge)

    def _compare_releases(self) -> None:
        """Find the pull requests that each release holds. Where the forge cannot tell, dates decide."""
        with self._database.reading() as db:
            known = Releases(releases.everything(db, self._repo), self._repo.name)
            unknown = releases.with_unknown_changes(db, self._repo).intersection(self._state.release_names)
        for head in [each for each in reversed(known.numbered) if each.release.name in unknown][:COMPARISONS_A_SYNC]:
            if not self._may_go_on():
                return
            base = known.before(head)
            span = (base.release.name, head.release.name) if base else None
            commits = self._read_unless_too_large(self._project.commits_between, *span) if span else None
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
            if not self._may_go_on():
                return
            files = self._read_unless_too_large(self._project.changed_files, number) or []
            with self._database.writing() as db:
                changes.set_files(db, self._repo, number, files)

    def _read_docs(self, patterns: Collection[str]) -> bool:
        """The root's listing tells whether anything below it has changed."""
        top = _entries_to_read(self._read(self._project.folder, ""), patterns)
        digest = _digest(patterns, top)
        if digest == self._state.docs_digest:
            return True
        files = _files_under(top, patterns, partial(self._read, self._project.folder))
        with self._database.writing() as db:
            stored = pages.hashes(db, self._repo)
            pages.remove(db, self._repo, stored.keys() - {file.path for file in files})
        for file in (file for file in files if stored.get(file.path) != file.sha):
            if not self._may_go_on():
                return False
            page = self._read(self._project.page, file)
            with self._database.writing() as db:
                pages.save(db, self._repo, [page])
        self._state.docs_digest = digest
        return True

    def _read_unless_too_large(self, read: Callable[..., Result], *arguments: Any) -> Result | None:
        """GitHub fails on a large comparison, however often it is asked."""
        try:
            return self._read(read, *arguments)
        except (BadTokenError, RateLimitedError):
            raise
        except UnavailableError:
            # This raises in an outage, which is no reason to go without for good.
            self._project.folder(self._repo.path, "")
        except (NotFoundError, RefusedError):
            pass
        return None

    def _read(self, read: Callable[..., Result], *arguments: Any) -> Result:
        return with_retries(self._clock, partial(read, self._repo.path, *arguments))

    def _save_state(self) -> None:
        with self._database.writing() as db:
            repos.change(db, self._repo, project_state=self._state.model_dump(mode="json"))


def _digest(patterns: Collection[str], content: object) -> str:
    return hashlib.sha256(repr((list(patterns), content)).encode()).hexdigest()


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
