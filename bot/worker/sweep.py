"""Queues whatever the database shows to be unfinished, so that a lost job loses no work, and deletes old events."""

from datetime import timedelta

from bot.base.queue import Job
from bot.store import actions, commands, events, suggestions, trainings
from bot.sync.discovery import follow_found
from bot.worker.context import Context

# Far longer than any forge keeps a delivery to send again.
EVENTS_KEPT = timedelta(days=30)


def sweep(context: Context) -> None:
    follow_found(context.database, context.config)
    for repo in map(context.repo, context.config.synced_repos):
        with context.database.reading() as db:
            training = trainings.latest(db, repo)
            unfinished: dict[Job, object] = {
                "events": events.unhandled(db, repo)
                or suggestions.next_waiting(db, repo)
                or commands.unhandled(db, repo),
                "actions": actions.next_pending(db, repo),
                "refresh": repo.synced_at is None,
                "train": training and training.state == "queued",
            }
        for job in filter(unfinished.get, unfinished):
            context.queue.enqueue(job, repo.name)
    with context.database.writing() as db:
        events.prune(db, context.clock.now() - EVENTS_KEPT)
