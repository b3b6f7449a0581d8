"""Gives the classifier a stored repository: its live model, with its releases, docs and current text."""

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import TypeVar

from sqlalchemy import Connection

from bot.store import changes, crashes, pages, releases, threads
from bot.store.database import Database
from bot.store.repos import Repo, by_id
from classifier import owners
from classifier.fixes.docs import Docs
from classifier.fixes.releases import Releases
from classifier.fixes.version_names import MOST_ISSUES, learn_version_names, learning_round, stated_versions
from classifier.model import Model
from classifier.tracker import Tracker

Found = TypeVar("Found")

REPOS_REMEMBERED = 64


class Trackers:
    """What takes long to read is remembered until it changes: each cache's arguments say what it rests on."""

    def __init__(self, database: Database) -> None:
        self._database = database
        remembered = lru_cache(REPOS_REMEMBERED)
        self._releases, self._version_names = remembered(self._read_releases), remembered(self._learn_version_names)
        self._docs = remembered(self._read_docs)

    def of(self, repo: Repo, model: Model, *, with_docs: bool) -> Tracker:
        def reading(query: Callable[[Connection, Repo, Collection[int]], Found]) -> Callable[[Collection[int]], Found]:
            def fetch(numbers: Collection[int]) -> Found:
                with self._database.reading() as db:
                    return query(db, repo, numbers)

            return fetch

        with self._database.reading() as db:
            known = self._releases(repo.id, repo.name, releases.checksum(db, repo))
            names = self._version_names(repo.id, known, learning_round(len(model))) if known.numbered else frozenset()
            docs = self._docs(repo.id, known, frozenset(pages.hashes(db, repo).items())) if with_docs else None
            placed = {member: part for part, members in enumerate(crashes.placed(db, repo)) for member in members}
        fetches = reading(threads.by_number), reading(threads.outlines), reading(changes.by_number)
        return Tracker(repo.name, model, *fetches, known, names, docs, placed)

    def _read_releases(self, repo_id: int, name: str, _checksum: int) -> Releases:
        with self._database.reading() as db:
            return Releases(releases.everything(db, by_id(db, repo_id)), name)

    def _learn_version_names(self, repo_id: int, known: Releases, _round: int) -> frozenset[str]:
        with self._database.reading() as db:
            newest = threads.newest(db, by_id(db, repo_id), MOST_ISSUES)
        return learn_version_names(list(map(stated_versions, newest)), known)

    def _read_docs(self, repo_id: int, known: Releases, _hashes: frozenset[tuple[str, str]]) -> Docs:
        with self._database.reading() as db:
            stored = pages.everything(db, by_id(db, repo_id))
        return Docs([page for page in stored if page.path not in owners.PATHS], known)
