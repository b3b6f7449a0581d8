"""What runs on a timer: syncs, retraining, embedding, digests, the check of citations, and the sweep."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from bot.actions.alerting import plan_digests
from bot.actions.check_citations import purge_private_sources
from bot.base.queue import Job
from bot.base.repo_names import forge_of
from bot.models.orders import request_training
from bot.store import actions, commands, events, repos, suggestions, syncs, trainings
from bot.store.repos import Repo
from bot.sync.discovery import follow_found
from bot.worker.answer_issues import renew_digests
from bot.worker.context import Context
from bot.worker.read_attachments import unfinished_jobs
from bot.worker.run_training import needs_embedding

SWEEP_SECONDS = 30
# Far longer than any forge keeps a delivery to send again.
EVENTS_KEPT = timedelta(days=30)


class Schedule(NamedTuple):
    # With the seconds first, if it has them.
    cron: str
    run: Callable[[], None]
    # Whether a run that was missed during downtime is made up for.
    catches_up: bool = False


def schedules(context: Context) -> dict[str, Schedule]:
    config = context.config
    found = {
        "sweep": Schedule(cron_every(SWEEP_SECONDS), partial(sweep, context)),
        "citations": Schedule(cron_every(3600), partial(_recheck_citations, context)),
        "embeddings": Schedule(cron_every(3600), partial(_embed, context)),
    }
    for name, forge in config.forges.items():
        found[f"sync {name}"] = Schedule(cron_every(config.sync_minutes * 60), partial(sync_forge, context, name))
        if forge.poll_seconds:
            found[f"poll {name}"] = Schedule(
                cron_every(forge.poll_seconds), partial(context.queue.enqueue, "poll", name)
            )
    for name, channel in config.chat.items():
        if channel.digest != "off":
            cron = f"0 {channel.digest_hour} * * {'1' if channel.digest == 'weekly' else '*'}"
            found[f"digest {name}"] = Schedule(cron, partial(plan_digests, context, name), catches_up=True)
    if config.retrain:
        # The setting has any seconds in sixth place.
        fields = config.retrain.split()
        cron = " ".join(fields[5:6] + fields[:5] + fields[6:])
        found["retrain"] = Schedule(cron, partial(_retrain, context), catches_up=True)
    return found


def cron_every(seconds: int) -> str:
    """A cron line that fires at least that often, and at least daily."""
    if seconds < 60:
        return f"*/{seconds} * * * * *"
    if seconds < 3600:
        return f"*/{seconds // 60} * * * *"
    return f"0 */{seconds // 3600} * * *" if seconds < 86400 else "0 0 * * *"


def start_up(context: Context) -> None:
    """The config, the templates or the answers file may have changed, so what waits to be sent is decided again."""
    follow_found(context.database, context.config)
    for repo in map(context.repo, context.config.served):
        with context.database.writing() as db:
            suggestions.want_again_where_unsent(db, repo, context.clock.now())
        renew_digests(context, repo)
    sync_everything(context)
    _embed(context)
    sweep(context)


def sync_everything(context: Context) -> None:
    for forge in context.forges:
        sync_forge(context, forge, even_resting=True)


def sync_forge(context: Context, forge: str, *, even_resting: bool = False) -> None:
    """A repository that keeps failing rests between tries."""
    follow_found(context.database, context.config)
    if forge in map(forge_of, context.config.wildcards):
        context.queue.enqueue("discover", forge)
    with context.database.reading() as db:
        stored = () if even_resting else repos.everything(db)
        resting = {repo.name for repo in stored if _is_resting(db, repo, context.clock.now())}
    for name in context.config.synced_repos:
        if forge_of(name) == forge and name not in resting:
            context.queue.enqueue("refresh", name)


def _is_resting(db: Connection, repo: Repo, now: datetime) -> bool:
    status = syncs.status(db, repo)
    return bool(status.failures) and status.is_resting(now)


def _recheck_citations(context: Context) -> None:
    for name in context.config.served:
        context.queue.enqueue("citations", name)


def _embed(context: Context) -> None:
    for repo in map(context.repo, context.config.synced_repos):
        if needs_embedding(context, repo):
            context.queue.enqueue("embed", repo.name)


def _retrain(context: Context) -> None:
    for repo in map(context.repo, context.config.synced_repos):
        if repo.synced_at:
            request_training(context.database, context.queue, repo, context.clock.now())


def sweep(context: Context) -> None:
    """Queues whatever the database shows to be unfinished, so that a lost job loses no work, and deletes old events."""
    follow_found(context.database, context.config)
    # `dejabug sync` may have found that a repository has turned private.
    purge_private_sources(context)
    for repo in map(context.repo, context.config.synced_repos):
        with context.database.reading() as db:
            training = trainings.latest(db, repo)
            unfinished: dict[Job, object] = {
                "events": events.unhandled(db, repo)
                or suggestions.next_waiting(db, repo)
                or commands.unhandled(db, repo),
                "actions": actions.next_pending(db, repo),
                "refresh": repo.synced_at is None and not syncs.status(db, repo).is_resting(context.clock.now()),
                "train": training and training.state == "queued",
                **unfinished_jobs(context, db, repo),
            }
        for job in filter(unfinished.get, unfinished):
            context.queue.enqueue(job, repo.name)
    with context.database.writing() as db:
        events.prune(db, context.clock.now() - EVENTS_KEPT)
