"""Gives a repository a first model from its newest issues, when its whole history is slow to sync."""

import logging
from datetime import timedelta

from bot.models.retrain import usable_model
from bot.models.training_requests import request_training
from bot.store.repos import Repo
from bot.sync.history import Sync
from bot.worker.context import Context

log = logging.getLogger(__name__)
SLOW_AFTER = timedelta(seconds=10)


class HeadStart:
    """It is the sync's progress callback, and so runs between two pages."""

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
