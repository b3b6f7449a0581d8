"""Syncs a repository, and catches up on the work that missed webhooks would have started."""

import logging
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from bot.actions.alerting import new_since, plan_trouble
from bot.actions.check_citations import purge_private_sources
from bot.base.logs import logging_about, scrubbed
from bot.base.repo_names import forge_of
from bot.feedback.forge_activity import observe, observe_votes
from bot.feedback.reporter import observe_replies
from bot.forges.errors import ForgeError, NotFoundError, RateLimitedError, UnavailableError
from bot.models.orders import request_training
from bot.models.retrain import usable_model
from bot.store import commands, operations, replies, repos, suggestions, syncs, threads
from bot.store.feedback import Actor
from bot.store.repos import Repo
from bot.store.syncs import SyncStatus
from bot.sync.changes_and_docs import ProjectSync
from bot.sync.discovery import connect, discover
from bot.sync.history import Sync
from bot.sync.passes import Allowance
from bot.worker.answer_issues import text_digest
from bot.worker.context import Context
from bot.worker.run_training import someone_waits_for, train_if_due
from classifier.settings import Progress, no_progress

log = logging.getLogger(__name__)
SLOW_AFTER = timedelta(seconds=10)
# After a failure. The wait doubles with each further one.
RETRY_AFTER = timedelta(minutes=2)
LONGEST_REST_IN_AN_OUTAGE, LONGEST_REST = timedelta(minutes=30), timedelta(hours=4)
# Reading history leaves this share of the forge's quota to comments and new issues.
RESERVE = 0.1
# With no webhooks, a long first sync stops this often to look for new issues.
LONGEST_TURN = timedelta(minutes=2)
TIME_TO_GIVE_WAY = timedelta(seconds=5)
# No forge sends a webhook for a reaction, so recent comments are asked about now and then.
VOTING_PERIOD = timedelta(days=14)
BETWEEN_VOTE_COUNTS = timedelta(hours=6)
MOST_VOTE_COUNTS_AT_ONCE = 25


class SyncProgress:
    """Shows how far a long sync is, and gives a repository a first model from its newest issues meanwhile.

    It is the sync's progress callback, and so runs between two pages.
    """

    def __init__(self, context: Context, repo: Repo) -> None:
        self._context, self._repo, self._due_at = context, repo, context.clock.now() + SLOW_AFTER
        is_first = not repo.sync_state and repo.name in context.config.served
        self._wants_model = is_first and not usable_model(context.database, repo, context.config.repo(repo.name))
        self._first_reports: dict[str, tuple[datetime, int]] = {}

    def __call__(self, stage: str, done: int, total: int) -> None:
        context, now = self._context, self._context.clock.now()
        if done >= total:
            return
        began_at, done_then = self._first_reports.setdefault(stage, (now, done))
        ends_at = now + (now - began_at) * (total - done) / (done - done_then) if done > done_then else None
        with context.database.writing() as db:
            syncs.report(db, self._repo, SyncStatus(stage.removesuffix(f" of {self._repo.name}"), done, total, ends_at))
        if self._wants_model and now >= self._due_at:
            self._wants_model, repo = False, context.repo(self._repo.name)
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
        if _gives_way(context, repo):
            context.queue.enqueue("refresh", repo.name, context.clock.now() + TIME_TO_GIVE_WAY)
            return
        with context.database.reading() as db:
            before = syncs.status(db, repo)
        try:
            status = _sync(context, repo)
        except ForgeError as error:
            status = _after_failure(context, repo, error, before.failures + 1)
        with context.database.writing() as db:
            syncs.report(db, repo, status)
        repo = context.repo(repo_name)
        purge_private_sources(context)
        train_if_due(context, repo)
        if usable_model(context.database, repo, context.config.repo(repo.name)):
            context.queue.enqueue("events", repo.name)


def poll(context: Context, forge: str) -> None:
    """Starts a sync where a repository is new or an issue has changed. This job takes a forge's name."""
    discover_repos(context, forge)
    for repo in (context.repo(name) for name in context.config.synced_repos if forge_of(name) == forge):
        context.clock.check_running()
        with context.database.reading() as db:
            status = syncs.status(db, repo)
        if not repo.sync_state or (status.failures and status.is_resting(context.clock.now())):
            continue
        try:
            is_due = (
                bool(status.failures) or Sync(context.database, context.forge(repo), repo, context.clock).has_news()
            )
        except RateLimitedError:
            return
        except ForgeError:
            is_due = True
        if is_due:
            context.queue.enqueue("refresh", repo.name)


def sync_project(context: Context, repo: Repo, progress: Progress = no_progress, **options: Any) -> None:
    sync = ProjectSync(context.database, context.forge(repo).project, repo, context.clock, progress)
    sync.run(context.config.repo(repo.name).all_docs, **options)
    for error in sync.failures.values():
        operations.count_forge_error(context.database, forge_of(repo.name), error)


def _gives_way(context: Context, repo: Repo) -> bool:
    """Of the repositories that were never synced, those with a new issue go first."""
    if repo.sync_state:
        return False
    with context.database.reading() as db:
        waiting = [it for it in someone_waits_for(db, context) if not (it.sync_state or syncs.status(db, it).failures)]
    return bool(waiting) and repo.name not in (it.name for it in waiting)


def _sync(context: Context, repo: Repo) -> SyncStatus | None:
    forge, now, progress = context.forge(repo), context.clock.now(), SyncProgress(context, repo)
    is_polled = context.config.forges[forge_of(repo.name)].poll_seconds
    allowance = Allowance(context.database, repo, context.clock, RESERVE, now + LONGEST_TURN if is_polled else None)
    marks = forge.project.marks(repo.path, now)
    report = Sync(context.database, forge, repo, context.clock, progress).run(marks=marks, may_go_on=allowance)
    if report.changed:
        log.info("Synced: %d issues are new or changed.", len(report.changed))
    was_synced, repo = bool(repo.synced_at), context.repo(repo.name)
    if repo.name in context.config.served:
        _catch_up(context, repo, is_first=not was_synced)
    if repo.synced_at:
        _count_votes(context, context.repo(repo.name))
        sync_project(context, context.repo(repo.name), progress, marks=marks, may_go_on=allowance)
    if not allowance.resume_at:
        return None
    context.queue.enqueue("refresh", repo.name, allowance.resume_at)
    with context.database.reading() as db:
        return replace(syncs.status(db, repo), ends_at=None, failures=0, resume_at=allowance.resume_at)


def _after_failure(context: Context, repo: Repo, error: ForgeError, failures: int) -> SyncStatus:
    operations.count_forge_error(context.database, forge_of(repo.name), error)
    log.warning("The sync stopped: %s. `dejabug doctor` may say why.", error)
    plan_trouble(context, repo, error)
    is_outage = isinstance(error, UnavailableError)
    rest = min(RETRY_AFTER * 2 ** min(failures - 1, 10), LONGEST_REST_IN_AN_OUTAGE if is_outage else LONGEST_REST)
    if is_outage:
        context.queue.enqueue("refresh", repo.name, context.clock.now() + rest)
    resume_at = context.clock.now() + rest if is_outage or failures > 1 else None
    return SyncStatus(scrubbed(str(error)), failures=failures, resume_at=resume_at)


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
        if not repo.synced_at:
            # The old ones wait for the whole history, which has the bot's earlier comments too.
            for number, filed in suggestions.never_asked(db, repo):
                if filed and filed >= recent:
                    suggestions.want(db, repo, number, now, backlog=False)
            return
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
