"""Asks the live models about an issue or a question."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection

from bot.comment import Composer
from bot.config import Config
from bot.decision import Decision, decide
from bot.models.cache import ModelCache
from bot.models.settings import classifier_settings
from bot.store import labels, repo_settings, repos, threads
from bot.store.database import Database
from bot.store.repos import Repo
from bot.triage.history import repo_history
from bot.triage.upstream import searched_upstream
from classifier.issues import Issue
from classifier.model import Model
from classifier.search import ask
from classifier.triage import Source, Triage, triage


class NoModelError(Exception):
    """The repository has no model that this version can use. Training makes one."""


class Triager:
    def __init__(self, database: Database, config: Config, names: Iterable[str]) -> None:
        self._database, self._config = database, config
        self._models = ModelCache(database, config)
        # Made at once, so that a broken template stops the start and not the first comment.
        self._composers = {name: Composer.of(config, name) for name in names}

    def triage(self, repo: Repo, issue: Issue) -> Triage:
        with self._database.reading() as db:
            existing, config = labels.existing(db, repo), repo_settings.current(db, repo, self._config.repo(repo.name))
        with self._sources(repo) as (home, *upstream):
            return triage(issue, home, upstream, classifier_settings(config), existing)

    def preview(self, repo: Repo, issue: Issue, *, filed_by_bot: bool = False) -> Decision:
        """Decide on the issue as if it were filed now and the repository were not paused. Nothing is stored."""
        issue = replace(issue, state="open", comments=())
        found = self.triage(repo, issue)
        with self._database.reading() as db:
            history = replace(repo_history(db, self._config, repo, found), filed_by_bot=filed_by_bot)
            return decide(issue, found, self.composer(db, repo), history)

    def ask(self, repo: Repo, question: str) -> Decision:
        """Answer a question as the bot would in chat. Nothing is stored."""
        with self._sources(repo) as (home, *upstream):
            found = ask(question, home, upstream, classifier_settings(self._config.repo(repo.name)))
        with self._database.reading() as db:
            history = replace(repo_history(db, self._config, repo, found), is_question=True)
            return decide(Issue(0, "", question), found, self.composer(db, repo), history)

    @contextmanager
    def model(self, repo_name: str) -> Iterator[Model]:
        """Lend the live model, for reading. The repository's triage waits meanwhile, so be brief."""
        with self._database.reading() as db:
            repo = repos.find(db, repo_name)
        with self._models.lent([repo] if repo else []) as models:
            if not models or models[0] is None:
                raise NoModelError(repo_name)
            yield models[0]

    def composer(self, db: Connection, repo: Repo) -> Composer:
        """Return the repository's composer, under its settings as they stand."""
        return self._composers[repo.name].with_settings(repo_settings.current(db, repo, self._config.repo(repo.name)))

    @contextmanager
    def _sources(self, repo: Repo) -> Iterator[list[Source]]:
        """Lend the repository's model, followed by those of its upstream repositories that have one."""
        with self._database.reading() as db:
            # The caller's row may be from before the newest changes to the issues.
            home = repos.find(db, repo.name) or repo
            searched = [home, *searched_upstream(db, self._config, home)]
        with self._models.lent(searched) as models:
            if models[0] is None:
                raise NoModelError(repo.name)
            yield [self._source(r, model) for r, model in zip(searched, models, strict=True) if model is not None]

    def _source(self, repo: Repo, model: Model) -> Source:
        def fetch(numbers: Collection[int]) -> dict[int, Issue]:
            with self._database.reading() as db:
                return threads.by_number(db, repo, numbers)

        def outline(numbers: Collection[int]) -> dict[int, Issue]:
            with self._database.reading() as db:
                return threads.outlines(db, repo, numbers)

        return Source(repo.name, model, fetch, outline)
