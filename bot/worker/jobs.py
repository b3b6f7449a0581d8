"""The kinds of job. Each takes a repository's name, finds its work in the database, and is safe to run twice."""

from collections.abc import Callable

from bot.actions.perform import perform_actions
from bot.base.queue import Job
from bot.worker.answer_issues import answer_next
from bot.worker.apply_events import apply_events
from bot.worker.context import Context
from bot.worker.run_commands import obey_commands
from bot.worker.run_training import train_if_queued
from bot.worker.sync_repo import refresh


def handle_events(context: Context, repo_name: str) -> None:
    """Events are applied before each answer, so that it rests on the newest text and no backlog holds them up."""
    while True:
        context.clock.check_running()
        repo = context.repo(repo_name)
        applied = apply_events(context, repo)
        obey_commands(context, repo)
        if not answer_next(context, repo) and not applied:
            return


STEPS: dict[Job, Callable[[Context, str], None]] = {
    "events": handle_events,
    "actions": perform_actions,
    "refresh": refresh,
    "train": train_if_queued,
}
