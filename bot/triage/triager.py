"""Asks the live models about an issue or a question."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from sqlalchemy import Connection

from bot.comment import Composer
from bot.config import Config
from bot.decision import Decision, History, decide
from bot.models.cache import ModelCache
from bot.models.encoder import encoder_for
from bot.store import issue_labels, repo_settings, repos
from bot.store.database import Database
from bot.store.filters import NO_FILTERS, Filters
from bot.store.repos import Repo
from bot.triage.history import repo_history
from bot.triage.trackers import Trackers, snapshot_of
from bot.triage.upstream import searched_upstream
from classifier.answer import Answer, answer
from classifier.answer.nearest import Found, Read, nearest, read
from classifier.issues import Issue
from classifier.model import Model
from classifier.report.attachments import proofread
from classifier.text.sections import Section
from classifier.tracker import Tracker


class NoModelError(Exception):
    """The repository has no model that this version can use. Training makes one."""


class Triager:
    def __init__(self, database: Database, config: Config, names: Iterable[str]) -> None:
        self._database, self._config = database, config
        self.models, self._trackers = ModelCache(database, config), Trackers(database)
        # Made at once, so that a broken template stops the start and not the first comment.
        self._composers = {name: Composer.of(config, name) for name in names}

    def answer(
        self, repo: Repo, issue: Issue, composer: Composer, history: History, hidden: Collection[str] = ()
    ) -> Answer:
        """`hidden` names the repositories that whoever asks may not see, which are then not searched."""
        with self._database.reading() as db:
            upstream = [it for it in searched_upstream(db, self._config, repo) if it.name not in hidden]
            with self.trackers(repo, upstream) as trackers:
                encoder = encoder_for(composer.config) if trackers[0].model.is_embedded else None
                return answer(
                    issue, trackers, composer.config.classifier_settings(encoder), history.known_with(composer)
                )

    def preview(
        self, repo: Repo, issue: Issue, *, filed_by_bot: bool = False, hidden: Collection[str] = ()
    ) -> Decision:
        """Decide on the issue as if it were filed now and the repository were not paused. Nothing is stored."""
        if any(it.doubts for it in issue.attachments):
            known, rules = set(self.crashes(repo).values()), self._config.repo(repo.name).frame_rules
            issue = replace(issue, attachments=tuple(proofread(it, known, rules) for it in issue.attachments))
        return self._try(repo, replace(issue, state="open", comments=()), hidden, filed_by_bot=filed_by_bot)

    def ask(self, repo: Repo, question: str, hidden: Collection[str] = ()) -> Decision:
        """Answer a question as the bot would in chat. Nothing is stored."""
        return self._try(repo, Issue(0, "", question), hidden, is_question=True)

    def search(self, repo: Repo, text: str, only: Filters = NO_FILTERS, hidden: Collection[str] = ()) -> list[Found]:
        """Find the nearest issues, pull requests and docs pages, however weak, best first. Nothing is stored."""
        config = self._config.repo(repo.name)
        with self._database.reading() as db:
            upstream = [it for it in searched_upstream(db, self._config, repo) if it.name not in hidden]
            by_name = {it.name: it for it in (repo, *upstream)}
            with self.trackers(repo, upstream) as trackers:
                settings = config.classifier_settings(encoder_for(config) if trackers[0].model.is_embedded else None)
                found = nearest(text, trackers, settings, lambda name, kind: only.passing(db, by_name[name], kind))
            return [_with_labels(db, by_name[it.listed.repo], it) for it in found]

    def problem(self, repo: Repo, number: int) -> Read | None:
        """Read an issue or a pull request with its fix. None where there is none of that number."""
        with self._database.reading() as db, self.trackers(repo) as (tracker,):
            problem = read(number, tracker, self._config.repo(repo.name).classifier_settings())
            return problem and problem._replace(found=_with_labels(db, repo, problem.found))

    def section(self, repo: Repo, key: str) -> Section | None:
        """Read the section of the docs that a shortlist names, as it is now. None where it is gone."""
        manual = self._trackers.manual(repo) if self._config.repo(repo.name).docs else None
        return manual.section(key) if manual else None

    @contextmanager
    def trackers(self, repo: Repo, upstream: Collection[Repo] = ()) -> Iterator[list[Tracker]]:
        """Give this thread alone the repository's tracker, followed by those of the `upstream` that have a model."""
        with self._database.reading() as db:
            # The caller's row may be from before the newest changes to the issues.
            searched = [repos.find(db, repo.name) or repo, *upstream]
        with self.models.locked(searched) as models:
            if models[0] is None:
                raise NoModelError(repo.name)
            docs = self._config.repo(repo.name).docs
            yield [
                self._trackers.of(each, model, docs if each is searched[0] else ())
                for each, model in zip(searched, models, strict=True)
                if model is not None
            ]

    def snapshot(self, repo: Repo) -> Tracker:
        """Give the tracker for one page's use. It cannot search, and holds up no answer however long it is read."""
        with self.trackers(repo) as (tracker,):
            return snapshot_of(tracker)

    @contextmanager
    def model(self, repo_name: str) -> Iterator[Model]:
        """Give this thread alone the repository's live model."""
        with self._database.reading() as db:
            repo = repos.find(db, repo_name)
        with self.models.locked([repo] if repo else []) as models:
            if not models or models[0] is None:
                raise NoModelError(repo_name)
            yield models[0]

    def crashes(self, repo: Repo) -> Mapping[int, str]:
        """The fingerprint of each issue that has a crash, or none before there is a model."""
        with suppress(NoModelError), self.model(repo.name) as model:
            return model.crashes()
        return {}

    def composer(self, db: Connection, repo: Repo) -> Composer:
        """Return the repository's composer, under its settings as they stand."""
        if repo.name not in self._composers:
            self._composers[repo.name] = Composer.of(self._config, repo.name)
        return self._composers[repo.name].with_settings(repo_settings.current(db, repo, self._config.repo(repo.name)))

    def _try(
        self,
        repo: Repo,
        issue: Issue,
        hidden: Collection[str],
        *,
        filed_by_bot: bool = False,
        is_question: bool = False,
    ) -> Decision:
        with self._database.reading() as db:
            composer, history = self.composer(db, repo), repo_history(db, self._config, repo, hidden)
            history = replace(history, filed_by_bot=filed_by_bot, is_question=is_question)
            return decide(issue, self.answer(repo, issue, composer, history, hidden), composer, history)


def _with_labels(db: Connection, repo: Repo, found: Found) -> Found:
    number = found.listed.number if found.listed.kind == "issue" else None
    return replace(found, labels=tuple(sorted(issue_labels.on_forge(db, repo, number)))) if number else found
