"""Answers an issue from the live models, and from what maintainers have said."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from threading import Lock

from sqlalchemy import Connection

from bot.comment import Composer, Draft, Steering
from bot.config import Config
from bot.models.cache import LiveModels
from bot.models.settings import classifier_settings
from bot.store import feedback, labels, pins, repo_settings, repos, threads
from bot.store.database import Database
from bot.store.repos import Repo
from bot.triage.overruling import overrule_labels, overrule_matches
from classifier.issues import Issue
from classifier.model import Model
from classifier.triage import Source, Triage, triage


class NoModelError(Exception):
    """The repository has no model that this version can use. Training makes one."""


@dataclass(frozen=True)
class Answer:
    triage: Triage
    steering: Steering
    draft: Draft | None


class Triager:
    def __init__(self, database: Database, config: Config) -> None:
        self._database, self._config = database, config
        self._models = LiveModels(database, config)
        self._composers: dict[str, Composer] = {}
        # One lock for all: a triage can span repositories, and takes milliseconds.
        self._lock = Lock()

    def answer(self, repo_name: str, issue: Issue, *, is_stored: bool = False) -> Answer:
        """For an issue that `is_stored`, the verdicts that maintainers gave on it count too."""
        config = self._config.repo(repo_name)
        with self._lock:
            repo, home = self._home(repo_name)
            with self._database.reading() as db:
                upstream = self._feeding(repo, [repos.find(db, name) for name in config.all_upstream])
                config, pinning = repo_settings.current(db, repo, config), self.pin_sources(db, repo)
                existing, switches = labels.existing(db, repo), labels.switches(db, repo)
                verdicts = feedback.on_issue(db, repo, issue.number) if is_stored else {}
                had = labels.states(db, repo, issue.number) if is_stored else {}
            sources = list(filter(None, map(self._source, upstream)))
            if verdicts:
                # A maintainer may have confirmed an unlikely match, whose thread is then needed.
                home, *sources = (replace(source, outline=None) for source in (home, *sources))
            found = triage(issue, home, sources, classifier_settings(config), existing)
        found, confirmed = overrule_matches(issue, overrule_labels(found, verdicts, had, switches), verdicts, home)
        steering = Steering(switches, self._pinned(pinning, found), confirmed)
        was_called_wrong = verdicts.get(("comment", "")) == "rejected" and not confirmed
        return Answer(
            found, steering, None if was_called_wrong else self.composer(repo_name).compose(issue, found, steering)
        )

    @contextmanager
    def model(self, repo_name: str) -> Iterator[Model]:
        """Lends the live model, for reading. Triage waits meanwhile, so be brief."""
        with self._lock:
            yield self._home(repo_name)[1].model

    def composer(self, repo_name: str) -> Composer:
        if repo_name not in self._composers:
            self._composers[repo_name] = Composer(repo_name, self._config.repo(repo_name))
        return self._composers[repo_name]

    def pin_sources(self, db: Connection, repo: Repo) -> list[Repo]:
        """The repositories whose pinned answers count here. The earlier one wins."""
        others = [*self._config.mirrors_of(repo.name), *self._config.repo(repo.name).all_upstream]
        return [repo, *self._feeding(repo, [repos.find(db, name) for name in dict.fromkeys(others)])]

    def _home(self, name: str) -> tuple[Repo, Source]:
        with self._database.reading() as db:
            repo = repos.find(db, name)
        source = self._source(repo) if repo else None
        if repo is None or source is None:
            raise NoModelError(name)
        return repo, source

    def _feeding(self, home: Repo, listed: list[Repo | None]) -> list[Repo]:
        allowed = self._config.repo(home.name).private_upstream
        return [repo for repo in listed if repo and repo.id != home.id and may_feed(repo, home, allowed)]

    def _source(self, repo: Repo) -> Source | None:
        def fetch(numbers: Collection[int]) -> dict[int, Issue]:
            with self._database.reading() as db:
                return threads.by_number(db, repo, numbers)

        def outline(numbers: Collection[int]) -> dict[int, Issue]:
            with self._database.reading() as db:
                return threads.outlines(db, repo, numbers)

        model = self._models.current(repo)
        return None if model is None else Source(repo.name, model, fetch, outline)

    def _pinned(self, sources: list[Repo], found: Triage) -> str | None:
        if found.reading.fingerprint is None:
            return None
        with self._database.reading() as db:
            return pins.reply_for(db, sources, found.reading.fingerprint)


def may_feed(source: Repo, home: Repo, private_upstream: Collection[str]) -> bool:
    """A repository that is not known to be public feeds only a private one that names it as private."""
    return source.private is False or (home.private is True and source.name in private_upstream)
