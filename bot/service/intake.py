"""Takes a verified webhook: stores it, and queues the work. Nothing slow happens here."""

from typing import Literal

from bot.forges.events import Event
from bot.names import forge_of
from bot.service.context import Context
from bot.store import events, repos
from bot.store.repos import Repo

Outcome = Literal["stored", "already stored", "ignored: the repository is not in the config"]


def take(context: Context, forge: str, delivery: str, event: Event) -> Outcome:
    outcome: Outcome = "ignored: the repository is not in the config"
    payload = event.model_dump_json(exclude_defaults=True)
    for repo in _concerned(context, forge, event):
        is_new = events.add(context.database, repo, delivery, event.kind, payload, context.clock.now())
        outcome = "stored" if is_new else "already stored"
        context.queue.enqueue("events", repo.name)
    return outcome


def _concerned(context: Context, forge: str, event: Event) -> list[Repo]:
    configured = set(context.config.synced_repos)
    with context.database.reading() as db:
        on_forge = [repo for repo in repos.everything(db) if repo.name in configured and forge_of(repo.name) == forge]
    if not event.repo_path:
        return on_forge if event.kind == "repo_changed" else []
    # The id finds a repository that was renamed or transferred.
    by_id = [repo for repo in on_forge if repo.forge_id and repo.forge_id == event.repo_forge_id]
    return (by_id or [repo for repo in on_forge if repo.path.casefold() == event.repo_path.casefold()])[:1]
