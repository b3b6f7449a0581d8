"""Queues whatever the database shows to be unfinished or due, so that a lost job loses no work."""

from datetime import timedelta

from bot.models.training_requests import request_training
from bot.store import actions, commands, events, suggestions, trainings
from bot.worker import sync_repo as refreshing
from bot.worker.context import Context
from bot.worker.run_training import needs_training

# Far longer than any forge keeps a delivery to send again.
EVENTS_KEPT = timedelta(days=30)


def sweep(context: Context) -> None:
    now = context.clock.now()
    for repo in map(context.repo, context.config.synced_repos):
        with context.database.reading() as db:
            has_input = events.unhandled(db, repo) or suggestions.next_waiting(db, repo) or commands.unhandled(db, repo)
            action, training = actions.next_pending(db, repo), trainings.latest(db, repo)
        if has_input:
            context.queue.enqueue("events", repo.name)
        if action:
            context.queue.enqueue("actions", repo.name, action.due_at)
        if refreshing.is_due(context, repo):
            context.queue.enqueue("refresh", repo.name)
        if (training and training.state == "queued") or needs_training(context, repo):
            request_training(context.database, context.queue, repo, context.clock.now())
    with context.database.writing() as db:
        events.prune(db, now - EVENTS_KEPT)
