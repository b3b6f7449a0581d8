"""Syncs a repository, and catches up on the work that missed webhooks would have started."""

import logging
from datetime import timedelta

from bot.actions.alerting import new_since, plan_trouble
from bot.actions.check_citations import purge_private_sources
from bot.base.logs import logging_about
from bot.base.repo_names import forge_of
from bot.feedback.forge_activity import observe, observe_votes
from bot.feedback.reporter import observe_replies
from bot.forges.errors import ForgeError, NotFoundError, UnavailableError
from bot.models.orders import request_training
from bot.models.retrain import usable_model
from bot.store import commands, operations, replies, repos, suggestions, threads
from bot.store.feedback import Actor
from bot.store.repos import Repo
from bot.sync.changes_and_docs import ProjectSync
from bot.sync.discovery import connect, discover
from bot.sync.history import Sync
from bot.worker.answer_issues import text_digest
from bot.worker.context import Context
from bot.worker.run_training import needs_training

log = logging.getLogger(__name__)
SLOW_AFTER = timedelta(seconds=10)
RETRY_AFTER = timedelta(minutes=2)
# No forge sends a webhook for a reaction, so recent comments are asked about now and then.
VOTING_PERIOD = timedelta(days=14)
BETWEEN_VOTE_COUNTS = timedelta(hours=6)
MOST_VOTE_COUNTS_AT_ONCE = 25


class HeadStart:
    """Gives a repository a first model from its newest issues, when its whole history is slow to sync.

    It is the sync's progress callback, and so runs between two pages.
    """

    def __init__(self, context: Context, repo: Repo) -> None:
        self._context, self._name, self._due_at = context, repo.name, context.clock.now() + SLOW_AFTER
        is_first = not repo.synced_at and repo.name in context.config.served
        self._is_wanted = is_first and not usable_model(context.database, repo, context.config.repo(repo.name))

    def __call__(self, _stage: str, _done: int, _total: int) -> None:
        context = self._context
        if self._is_wanted and context.clock.now() >= self._due_at:
            self._is_wanted, repo = False, context.repo(self._name)
            log.info("The history is long, so a first model is made from the newest issues.")
            Sync(context.database, context.forge(repo), repo, context.clock).read_newest()
            request_training(context.database, context.queue, repo, context.clock.now())


def refresh(context: Context, repo_name: str) -> None:
    with logging_about(repo=repo_name):
        repo = context.repo(repo_name)
        if repo_name in context.config.served:
            # `dejabug sync` may have found it while the service ran.
            connect(context.database, context.config, repo, context.clock.now())
            repo = context.repo(repo_name)
            _answer_imported_issues(context, repo)
        try:
            report = Sync(context.database, context.forge(repo), repo, context.clock, HeadStart(context, repo)).run()
            if report.changed:
                log.info("Synced: %d issues are new or changed.", len(report.changed))
            # Only after a whole sync, which has seen the bot's own comments too.
            if repo_name in context.config.served:
                _catch_up(context, context.repo(repo_name), is_first=not repo.synced_at)
            _count_votes(context, context.repo(repo_name))
            sync_project(context, context.repo(repo_name))
        except ForgeError as error:
            operations.count_forge_error(context.database, forge_of(repo.name), error)
            log.warning("The sync stopped: %s. `dejabug doctor` may say why.", error)
            plan_trouble(context, repo, error)
            if isinstance(error, UnavailableError):
                context.queue.enqueue("refresh", repo.name, context.clock.now() + RETRY_AFTER)
        repo = context.repo(repo_name)
        purge_private_sources(context)
        if needs_training(context, repo):
            request_training(context.database, context.queue, repo, context.clock.now())
        if usable_model(context.database, repo, context.config.repo(repo.name)):
            context.queue.enqueue("events", repo.name)


def sync_project(context: Context, repo: Repo, *, full: bool = False) -> None:
    project = context.forge(repo).project
    ProjectSync(context.database, project, repo, context.clock).run(context.config.repo(repo.name).all_docs, full=full)


def _answer_imported_issues(context: Context, repo: Repo) -> None:
    """A history that was imported and trained on fills the inbox at once, however long its first sync takes."""
    if repo.synced_at or not usable_model(context.database, repo, context.config.repo(repo.name)):
        return
    now = context.clock.now()
    with context.database.writing() as db:
        repos.lock(db, repo)
        for number, filed in suggestions.never_asked(db, repo):
            if filed is None or filed < new_since(repo, now):
                suggestions.want(db, repo, number, now, backlog=True)
    context.queue.enqueue("events", repo.name)


def _catch_up(context: Context, repo: Repo, *, is_first: bool) -> None:
    """Asks for answers: on the forge for issues filed lately and after connecting, else for the inbox alone."""
    now = context.clock.now()
    recent, config = new_since(repo, now), context.config.repo(repo.name)
    has_planned = False
    with context.database.writing() as db:
        repos.lock(db, repo)
        changed = set(threads.changed_since(db, repo, repo.caught_up_revision))
        commands.add_synced(db, repo, recent)
        for issue in threads.by_number(db, repo, changed & suggestions.numbers(db, repo)).values():
            observe(db, repo, issue.number, Actor(None, now))
            has_planned |= observe_replies(db, repo, issue, config, now)
            last = suggestions.find(db, repo, issue.number)
            # What was answered during the first sync knew only a part of the history.
            if last and not last.wanted_at and (is_first or last.text_digest != text_digest(issue, repo, config)):
                suggestions.want(db, repo, issue.number, now, delivery=None)
        for number, filed in suggestions.never_asked(db, repo):
            suggestions.want(db, repo, number, now, backlog=filed is None or filed < recent)
        repos.change(db, repo, caught_up_revision=repo.revision)
    if has_planned:
        context.queue.enqueue("actions", repo.name)


def _count_votes(context: Context, repo: Repo) -> None:
    now = context.clock.now()
    with context.database.reading() as db:
        stale = replies.with_stale_votes(
            db, repo, now - VOTING_PERIOD, now - BETWEEN_VOTE_COUNTS, MOST_VOTE_COUNTS_AT_ONCE
        )
    for reply in stale:
        try:
            votes = context.forge(repo).votes(repo.path, reply.number, reply.forge_id or "")
        except NotFoundError:
            votes = None
        with context.database.writing() as db:
            repos.lock(db, repo)
            replies.change(db, repo, reply.number, votes_read_at=now)
            if votes:
                observe_votes(db, repo, reply.number, votes, Actor(None, now))


def discover_repos(context: Context, forge: str) -> None:
    """Starts serving what is new under a wildcard. This job takes a forge's name, and not a repository's."""
    before = set(context.config.served)
    try:
        discover(context.database, context.config, forge, context.forges[forge])
    except ForgeError as error:
        operations.count_forge_error(context.database, forge, error)
        log.warning("The repositories on %s could not be listed: %s. `dejabug doctor` may say why.", forge, error)
    for name in set(context.config.served) - before:
        log.info("%s is served from now on.", name)
        connect(context.database, context.config, context.repo(name), context.clock.now())
        context.queue.enqueue("refresh", name)
