"""Takes a verified webhook: stores it, and queues the work. Nothing slow happens here."""

from typing import Literal

from bot import names
from bot.forges.events import Event
from bot.service.context import Context
from bot.store import events

Outcome = Literal["stored", "already stored", "ignored: the repository is not in the config"]


def take(context: Context, forge: str, delivery: str, event: Event) -> Outcome:
    name = names.resolve(f"{forge}:{event.repo_path}", context.config.synced_repos)
    if name is None:
        return "ignored: the repository is not in the config"
    payload = event.model_dump_json(exclude_defaults=True)
    is_new = events.add(context.database, context.repo(name), delivery, event.kind, payload, context.clock.now())
    context.queue.enqueue("events", name)
    return "stored" if is_new else "already stored"
