"""Keeps a repository's history and model current with no help: syncs, trains, and finds missed issues."""

import logging
import os
import subprocess
import sys
from datetime import timedelta

from bot.forges.errors import ForgeError
from bot.history.sync import Sync
from bot.learning.training import usable_model
from bot.service.answering import LONGEST_DELAY
from bot.service.context import Context
from bot.store import suggestions, threads
from bot.store.repos import Repo

log = logging.getLogger(__name__)
# New issues are matched at once, but labels and word weights come only from training.
GROWTH_BEFORE_RETRAINING = 1.25
FEWEST_NEW_ISSUES = 20


def refresh(context: Context, repo_name: str) -> None:
    repo = context.repo(repo_name)
    try:
        report = Sync(context.database, context.forge(repo), repo, context.clock).run()
        if report.changed:
            log.info("Synced %s: %d issues are new or changed.", repo.name, len(report.changed))
    except ForgeError as error:
        log.warning("%s could not be synced: %s. `dejabug doctor` may say why.", repo.name, error)
    repo = context.repo(repo_name)
    if _needs_training(context, repo):
        train_apart(context, repo)
    if repo.connected_at and repo.name in context.config.repos:
        now = context.clock.now()
        with context.database.writing() as db:
            for number in suggestions.never_asked(db, repo, max(repo.connected_at, now - LONGEST_DELAY)):
                suggestions.want(db, repo, number, now)
    if usable_model(context.database, repo, context.config.repo(repo.name)):
        context.queue.enqueue("events", repo.name)


def is_due(context: Context, repo: Repo) -> bool:
    interval = timedelta(minutes=context.config.sync_minutes)
    return repo.synced_at is None or context.clock.now() - repo.synced_at >= interval


def train_apart(context: Context, repo: Repo) -> None:
    """In a process of its own, so that webhooks stay fast and its memory is given back."""
    log.info("Training %s.", repo.name)
    command = [sys.executable, "-P", "-m", "bot", "train", f"--repo={repo.name}"]
    environment = os.environ | context.environment.variables()
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if run.returncode:
        log.error("Training %s failed with status %d: %s", repo.name, run.returncode, run.stderr.strip()[-2000:])
    else:
        log.info("%s", run.stdout.strip())


def _needs_training(context: Context, repo: Repo) -> bool:
    model = usable_model(context.database, repo, context.config.repo(repo.name))
    if model is None:
        # A history that is half read makes a poor model, but one that was imported whole will do.
        with context.database.reading() as db:
            was_imported = not repo.sync_state and threads.count(db, repo) >= FEWEST_NEW_ISSUES
        return repo.synced_at is not None or was_imported
    with context.database.reading() as db:
        count = threads.count(db, repo)
    return count >= max(model.issue_count * GROWTH_BEFORE_RETRAINING, model.issue_count + FEWEST_NEW_ISSUES)
