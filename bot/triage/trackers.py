"""Gives the classifier a stored repository: its live model, with its releases, docs and current text."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from sqlalchemy import Connection

from bot.store import changes, crashes, pages, releases, threads
from bot.store.database import Database
from bot.store.repos import Repo, by_id
from classifier import owners
from classifier.fixes.docs import Docs
from classifier.fixes.manual import Manual, Sections
from classifier.fixes.releases import Releases
from classifier.fixes.version_names import MOST_ISSUES, learn_version_names, learning_round, stated_versions
from classifier.issues import Page
from classifier.matching.arrays import Table
from classifier.matching.index import Index
from classifier.matching.pointers import Links, pages_in
from classifier.model import Model
from classifier.patterns import matches_any
from classifier.tracker import Tracker

Found = TypeVar("Found")
Hashes = frozenset[tuple[str, str]]

REPOS_REMEMBERED = 64


class Trackers:
    """What takes long to read is remembered until it changes: each cache's arguments say what it rests on."""

    def __init__(self, database: Database) -> None:
        self._database = database
        remembered = lru_cache(REPOS_REMEMBERED)
        self._releases, self._version_names = remembered(self._read_releases), remembered(self._learn_version_names)
        self._docs, self._sections = remembered(self._read_docs), remembered(self._read_sections)
        self._manual = remembered(self._learn_addresses)

    def of(self, repo: Repo, model: Model, quoted_docs: tuple[str, ...]) -> Tracker:
        """With no `quoted_docs`, the docs are not searched either."""

        def reading(query: Callable[[Connection, Repo, Collection[int]], Found]) -> Callable[[Collection[int]], Found]:
            def fetch(numbers: Collection[int]) -> Found:
                with self._database.reading() as db:
                    return query(db, repo, numbers)

            return fetch

        with self._database.reading() as db:
            known = self._releases(repo.id, repo.name, releases.checksum(db, repo))
            names = self._version_names(repo.id, known, learning_round(len(model))) if known.numbered else frozenset()
            hashes = _page_hashes(db, repo)
            docs = self._docs(repo.id, known, hashes, quoted_docs) if quoted_docs else None
            placed = {member: part for part, members in enumerate(crashes.placed(db, repo)) for member in members}
        fetches = reading(threads.by_number), reading(threads.outlines), reading(changes.by_number)
        return Tracker(
            repo.name,
            model,
            *fetches,
            known,
            names,
            docs,
            placed,
            self._manual_of(repo, hashes) if quoted_docs else None,
        )

    def manual(self, repo: Repo) -> Manual | None:
        with self._database.reading() as db:
            return self._manual_of(repo, _page_hashes(db, repo))

    def _manual_of(self, repo: Repo, hashes: Hashes) -> Manual | None:
        return self._manual(repo.id, hashes, learning_round(repo.revision)) if hashes else None

    def _read_releases(self, repo_id: int, name: str, _checksum: int) -> Releases:
        with self._database.reading() as db:
            return Releases(releases.everything(db, by_id(db, repo_id)), name)

    def _learn_version_names(self, repo_id: int, known: Releases, _round: int) -> frozenset[str]:
        with self._database.reading() as db:
            newest = threads.newest(db, by_id(db, repo_id), MOST_ISSUES)
        return learn_version_names(list(map(stated_versions, newest)), known)

    def _read_docs(self, repo_id: int, known: Releases, _hashes: Hashes, patterns: tuple[str, ...]) -> Docs:
        def is_quoted(path: str) -> bool:
            return matches_any(path, patterns) or matches_any(path.rpartition("/")[2], patterns)

        return Docs([page for page in self._pages(repo_id) if is_quoted(page.path)], known)

    def _read_sections(self, repo_id: int, _hashes: Hashes) -> Sections:
        return Sections(self._pages(repo_id))

    def _learn_addresses(self, repo_id: int, hashes: Hashes, _round: int) -> Manual:
        with self._database.reading() as db:
            replies = pages.replies_with_links(db, repo := by_id(db, repo_id))
        linked = (url for reply in replies for url, _ in pages_in(reply))
        return Manual(self._sections(repo_id, hashes), linked, repo.project)

    def _pages(self, repo_id: int) -> list[Page]:
        with self._database.reading() as db:
            return [page for page in pages.everything(db, by_id(db, repo_id)) if page.path not in owners.PATHS]


def _page_hashes(db: Connection, repo: Repo) -> Hashes:
    return frozenset(it for it in pages.hashes(db, repo).items() if it[0] not in owners.PATHS)


def snapshot_of(tracker: Tracker) -> Tracker:
    """Copy the model's facts and links, and nothing that a search needs. The copy reads each text only once."""

    def copied(index: Index) -> Index:
        columns = {name: column.copy() for name, column in index.table.to_arrays().items()}
        return Index(Table(columns), links=Links(index.links))

    model = Model(tracker.model.project, copied(tracker.model.issues), copied(tracker.model.changes))
    return replace(tracker, model=model, fetch=_once(tracker.fetch), fetch_changes=_once(tracker.fetch_changes))


def _once(fetch: Callable[[Collection[int]], Mapping[int, Found]]) -> Callable[[Collection[int]], dict[int, Found]]:
    asked, found = set[int](), dict[int, Found]()

    def fetch_once(numbers: Collection[int]) -> dict[int, Found]:
        if new := set(numbers) - asked:
            found.update(fetch(new))
            asked.update(new)
        return {number: found[number] for number in numbers if number in found}

    return fetch_once
