"""Answers issues from the live models. Each is loaded once, then told of every change that the store has seen."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, replace
from threading import Lock

from bot.comment import Composer, Draft
from bot.config import Config
from bot.learning.settings import classifier_settings
from bot.learning.training import usable_model
from bot.store import labels, models, repos, threads
from bot.store.database import Database
from bot.store.repos import Repo
from classifier.issues import Issue, in_filing_order
from classifier.model import Model
from classifier.triage import Source, Triage, triage

log = logging.getLogger(__name__)


class NoModelError(Exception):
    """The repository has no model that this version can use. Training makes one."""


@dataclass(frozen=True)
class Answer:
    triage: Triage
    draft: Draft | None


@dataclass
class _Loaded:
    id: int
    model: Model
    revision: int


class Triager:
    def __init__(self, database: Database, config: Config) -> None:
        self._database, self._config = database, config
        self._loaded: dict[str, _Loaded] = {}
        self._composers: dict[str, Composer] = {}
        # One lock for all: a triage can span repositories, and takes milliseconds.
        self._lock = Lock()

    def answer(self, repo_name: str, issue: Issue, never_suggest: Collection[str] = ()) -> Answer:
        config = self._config.repo(repo_name)
        with self._lock:
            repo = self._repo(repo_name)
            home = repo and self._source(repo)
            if not repo or not home:
                raise NoModelError(repo_name)
            upstream = list(filter(None, map(self._source, self._upstream(repo))))
            with self._database.reading() as db:
                existing = labels.existing(db, repo)
            found = triage(issue, home, upstream, classifier_settings(config), existing)
        found = replace(found, labels=tuple(label for label in found.labels if label.name not in never_suggest))
        return Answer(found, self.composer(repo_name).compose(issue, found))

    def composer(self, repo_name: str) -> Composer:
        if repo_name not in self._composers:
            self._composers[repo_name] = Composer(repo_name, self._config.repo(repo_name))
        return self._composers[repo_name]

    def _repo(self, name: str) -> Repo | None:
        with self._database.reading() as db:
            return repos.find(db, name)

    def _upstream(self, home: Repo) -> list[Repo]:
        config = self._config.repo(home.name)
        listed = filter(None, (self._repo(name) for name in config.all_upstream if name != home.name))
        return [repo for repo in listed if may_feed(repo, home, config.private_upstream)]

    def _source(self, repo: Repo) -> Source | None:
        loaded = self._load(repo)
        if loaded is None:
            return None
        if loaded.revision < repo.revision:
            self._catch_up(repo, loaded)

        def fetch(numbers: Collection[int]) -> dict[int, Issue]:
            with self._database.reading() as db:
                return threads.by_number(db, repo, numbers)

        return Source(repo.name, loaded.model, fetch)

    def _load(self, repo: Repo) -> _Loaded | None:
        stored = usable_model(self._database, repo, self._config.repo(repo.name))
        if stored is None:
            return None
        if repo.name not in self._loaded or self._loaded[repo.name].id != stored.id:
            with self._database.reading() as db:
                content = models.content(db, stored)
            try:
                self._loaded[repo.name] = _Loaded(stored.id, Model.from_bytes(content), stored.revision)
            except ValueError as error:
                log.warning("The model of %s cannot be read (%s), and will be rebuilt.", repo.name, error)
                with self._database.writing() as db:
                    models.retire(db, stored)
                return None
        return self._loaded[repo.name]

    def _catch_up(self, repo: Repo, loaded: _Loaded) -> None:
        with self._database.reading() as db:
            changed = threads.changed_since(db, repo, loaded.revision)
            current = threads.by_number(db, repo, changed)
        settings = classifier_settings(self._config.repo(repo.name))
        for number in set(changed) - current.keys():
            loaded.model.remove(number)
        for issue in in_filing_order(current.values()):
            loaded.model.add(issue, settings)
        loaded.revision = repo.revision


def may_feed(source: Repo, home: Repo, private_upstream: Collection[str]) -> bool:
    """A repository that is not known to be public feeds only a private one that names it as private."""
    return source.private is False or (home.private is True and source.name in private_upstream)
