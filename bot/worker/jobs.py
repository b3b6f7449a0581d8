"""The kinds of job. Each takes a repository's name, finds its work in the database, and is safe to run twice."""

from collections.abc import Callable

from bot.actions.check_citations import recheck_citations
from bot.actions.perform import perform_actions
from bot.base.queue import Job
from bot.crashes import index as crash_index
from bot.store import pins
from bot.store.repos import Repo
from bot.sync.discovery import follow_found
from bot.worker.answer_issues import answer_next
from bot.worker.apply_events import apply_events
from bot.worker.context import Context
from bot.worker.read_attachments import read_awaited, read_old
from bot.worker.run_commands import run_commands
from bot.worker.run_training import embed_if_needed, train_if_queued
from bot.worker.sync_repo import discover_repos, poll, refresh


def handle_events(context: Context, repo_name: str) -> None:
    """Takes turns at events, commands and answers, so that a backlog of one does not hold up the others."""
    while True:
        context.clock.check_running()
        repo = context.repo(repo_name)
        applied = apply_events(context, repo)
        run_commands(context, repo)
        _update_pinned_groups(context, repo)
        if not answer_next(context, repo) and not applied:
            return


def _update_pinned_groups(context: Context, repo: Repo) -> None:
    """A new duplicate mark can bring a crash under a pin. With no pin, the Crashes page catches up by itself."""
    with context.database.reading() as db:
        has_pins = pins.any_active(db)
    if has_pins:
        crash_index.catch_up(context.database, repo, context.config.repo(repo.name).frame_rules)


JOBS: dict[Job, Callable[[Context, str], None]] = {
    "events": handle_events,
    "actions": perform_actions,
    "refresh": refresh,
    "train": train_if_queued,
    "embed": embed_if_needed,
    "attachments": read_awaited,
    "old_attachments": read_old,
    "citations": recheck_citations,
    "poll": poll,
    "discover": discover_repos,
}


def run_job(context: Context, job: Job, name: str) -> None:
    """A job may have been queued before its repository left the config."""
    follow_found(context.database, context.config)
    if name in (context.forges if job in ("discover", "poll") else context.config.synced_repos):
        JOBS[job](context, name)
