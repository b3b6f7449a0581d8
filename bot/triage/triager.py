"""Asks the live models about an issue or a question."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection

from bot.comment import Composer
from bot.config import Config, RepoConfig
from bot.decision import Decision, decide
from bot.models.cache import ModelCache
from bot.models.settings import classifier_settings
from bot.store import labels, repo_settings, repos, threads
from bot.store.database import Database
from bot.store.repos import Repo
from bot.triage.change_logs import ChangeLogs
from bot.triage.docs import DocsCache
from bot.triage.history import repo_history
from bot.triage.upstream import searched_upstream
from classifier.changes import ChangeLog, with_changes, with_marked_reports
from classifier.docs import with_docs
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
        self._change_logs = ChangeLogs(database)
        self._docs = DocsCache(database)
        # Made at once, so that a broken template stops the start and not the first comment.
        self._composers = {name: Composer.of(config, name) for name in names}

    def triage(self, repo: Repo, issue: Issue) -> Triage:
        with self._database.reading() as db:
            return self._triage(db, repo, issue, self.composer(db, repo).config, ())

    def preview(
        self, repo: Repo, issue: Issue, *, filed_by_bot: bool = False, hidden: Collection[str] = ()
    ) -> Decision:
        """Decide on the issue as if it were filed now and the repository were not paused. Nothing is stored.

        `hidden` names the repositories that whoever asks may not see, which are then not searched.
        """
        issue = replace(issue, state="open", comments=())
        with self._database.reading() as db:
            composer = self.composer(db, repo)
            found = self._triage(db, repo, issue, composer.config, hidden)
            history = replace(repo_history(db, self._config, repo, found, hidden), filed_by_bot=filed_by_bot)
            return decide(issue, found, composer, history)

    def ask(self, repo: Repo, question: str, hidden: Collection[str] = ()) -> Decision:
        """Answer a question as the bot would in chat. Nothing is stored."""
        asked = Issue(0, "", question)
        with self._sources(repo, hidden) as (searched, sources):
            found = ask(question, sources[0], sources[1:], classifier_settings(self._config.repo(repo.name)))
            found = self._with_project(asked, found, searched, sources)
        with self._database.reading() as db:
            history = replace(repo_history(db, self._config, repo, found, hidden), is_question=True)
            return decide(asked, found, self.composer(db, repo), history)

    def change_log(self, repo: Repo) -> ChangeLog:
        """Give the repository's pull requests and releases, for the functions of `classifier.changes`."""
        return self._change_logs.of(repo)

    @contextmanager
    def model(self, repo_name: str) -> Iterator[Model]:
        """Lend the live model, for reading. The repository's triage waits meanwhile, so be brief."""
        with self._database.reading() as db:
            repo = repos.find(db, repo_name)
        with self._models.locked([repo] if repo else []) as models:
            if not models or models[0] is None:
                raise NoModelError(repo_name)
            yield models[0]

    def composer(self, db: Connection, repo: Repo) -> Composer:
        """Return the repository's composer, under its settings as they stand."""
        if repo.name not in self._composers:
            self._composers[repo.name] = Composer.of(self._config, repo.name)
        return self._composers[repo.name].with_settings(repo_settings.current(db, repo, self._config.repo(repo.name)))

    def _triage(self, db: Connection, repo: Repo, issue: Issue, config: RepoConfig, hidden: Collection[str]) -> Triage:
        with self._sources(repo, hidden) as (searched, sources):
            found = triage(issue, sources[0], sources[1:], classifier_settings(config), labels.existing(db, repo))
            return self._with_project(issue, found, searched, sources)

    def _with_project(self, issue: Issue, found: Triage, searched: Sequence[Repo], sources: Sequence[Source]) -> Triage:
        """Add what pull requests, releases and docs say."""
        home, *upstream = (
            with_marked_reports(self.change_log(repo), source.model, issue, found, foreign=source is not sources[0])
            for repo, source in zip(searched, sources, strict=True)
        )
        found = with_changes(issue, found, home, upstream)
        shows_error = found.reading.crash or found.reading.bare_errors
        if not (shows_error and self._config.repo(home.repo).docs):
            return found
        return with_docs(issue, found, self._docs.of(searched[0], home.releases))

    @contextmanager
    def _sources(self, repo: Repo, hidden: Collection[str]) -> Iterator[tuple[list[Repo], list[Source]]]:
        """Lend the repository's model, followed by those of its upstream repositories that have one."""
        with self._database.reading() as db:
            # The caller's row may be from before the newest changes to the issues.
            home = repos.find(db, repo.name) or repo
            searched = [home, *(it for it in searched_upstream(db, self._config, home) if it.name not in hidden)]
        with self._models.locked(searched) as models:
            if models[0] is None:
                raise NoModelError(repo.name)
            usable = [(r, model) for r, model in zip(searched, models, strict=True) if model is not None]
            yield [r for r, _ in usable], [self._source(r, model) for r, model in usable]

    def _source(self, repo: Repo, model: Model) -> Source:
        def fetch(numbers: Collection[int]) -> dict[int, Issue]:
            with self._database.reading() as db:
                return threads.by_number(db, repo, numbers)

        def outline(numbers: Collection[int]) -> dict[int, Issue]:
            with self._database.reading() as db:
                return threads.outlines(db, repo, numbers)

        return Source(repo.name, model, fetch, outline)
