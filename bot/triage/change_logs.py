"""Gives the classifier a repository's stored pull requests and releases."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from bot.store import changes, releases, threads
from bot.store.database import Database
from bot.store.repos import Repo
from classifier.changes import ChangeLog
from classifier.changes.releases import Releases
from classifier.changes.version_names import MOST_ISSUES, is_time_to_relearn, learn_version_names, stated_versions
from classifier.project import Change


@dataclass(frozen=True)
class _Learned:
    checksum: int
    revision: int
    issue_count: int
    releases: Releases
    version_names: frozenset[str]


class ChangeLogs:
    """Keeps each repository's releases in memory, with what was learned from them. Pull requests stay in the store."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._learned: dict[int, _Learned] = {}

    def of(self, repo: Repo) -> ChangeLog:
        def fetch(numbers: Collection[int]) -> dict[int, Change]:
            with self._database.reading() as db:
                return changes.by_number(db, repo, numbers)

        def with_keys(keys: Collection[str]) -> dict[str, list[int]]:
            with self._database.reading() as db:
                return changes.with_keys(db, repo, keys)

        def files_merged_between(start: datetime, end: datetime) -> dict[int, list[str]]:
            with self._database.reading() as db:
                return changes.files_merged_between(db, repo, start, end)

        with self._database.reading() as db:
            has_changes = changes.exist(db, repo)
            learned = self._learned[repo.id] = _current(db, repo, self._learned.get(repo.id))
        known, names = learned.releases, learned.version_names
        return ChangeLog(repo.name, fetch, with_keys, files_merged_between, known, names, has_changes)


def _current(db: Connection, repo: Repo, last: _Learned | None) -> _Learned:
    checksum = releases.checksum(db, repo)
    same = last if last and last.checksum == checksum else None
    if same and (same.revision == repo.revision or not checksum):
        return same
    count = threads.count(db, repo) if checksum else 0
    if same and not is_time_to_relearn(same.issue_count, count):
        return replace(same, revision=repo.revision)
    known = same.releases if same else Releases(releases.everything(db, repo), repo.name)
    stated = [stated_versions(issue) for issue in threads.newest(db, repo, MOST_ISSUES)] if checksum else []
    return _Learned(checksum, repo.revision, count, known, learn_version_names(stated, known))
