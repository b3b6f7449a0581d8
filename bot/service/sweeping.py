"""Queues whatever the database shows to be unfinished or due, so that a lost job loses no work."""

from bot.service import refreshing
from bot.service.context import Context
from bot.store import actions, events, suggestions


def sweep(context: Context) -> None:
    for repo in map(context.repo, context.config.synced_repos):
        with context.database.reading() as db:
            has_input = bool(events.unhandled(db, repo) or suggestions.waiting(db, repo))
            action = actions.next_pending(db, repo)
        if has_input:
            context.queue.enqueue("events", repo.name)
        if action and action.due_at <= context.clock.now():
            context.queue.enqueue("actions", repo.name)
        if refreshing.is_due(context, repo):
            context.queue.enqueue("refresh", repo.name)
