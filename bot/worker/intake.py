"""Takes verified webhooks: stores them, and queues the work. Nothing slow happens here."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Literal

from bot.base.repo_names import forge_of
from bot.forges.events import Event
from bot.store import events, repos
from bot.store.repos import Repo
from bot.store.set_aside import DATABASE_OUTAGE
from bot.sync.discovery import admit, connect, follow_found
from bot.worker.context import Context
from bot.worker.schedules import sync_everything

SECONDS_BETWEEN_CHECKS = 2
Outcome = Literal["stored", "already stored", "ignored: the repository is not in the config"]


@dataclass(eq=False)
class _Arrival:
    forge: str
    delivery: str
    event: Event
    outcome: Future[Outcome] = field(default_factory=Future)

    def to_store(self, repo: Repo) -> events.NewEvent:
        payload = self.event.model_dump_json(exclude_defaults=True)
        return events.NewEvent(repo.id, self.delivery, self.event.kind, payload)


class Intake:
    """Group commit: webhooks that arrive together share a transaction, as a disk allows few commits a second."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._waiting: SimpleQueue[_Arrival] = SimpleQueue()
        self._turn = Lock()
        self._recovery: Thread | None = None

    def take(self, forge: str, delivery: str, event: Event) -> Outcome:
        """Returns once the event is committed, by this thread or by the one that had the turn before it."""
        arrival = _Arrival(forge, delivery, event)
        self._waiting.put(arrival)
        with self._turn:
            if not arrival.outcome.done():
                self._settle([self._waiting.get() for _ in range(self._waiting.qsize())])
        return arrival.outcome.result()

    def _settle(self, batch: list[_Arrival]) -> None:
        try:
            outcomes = self._store(batch)
        except Exception as error:
            for arrival in batch:
                arrival.outcome.set_exception(error)
            if isinstance(error, DATABASE_OUTAGE) and not (self._recovery and self._recovery.is_alive()):
                self._recovery = Thread(target=self._sync_once_database_is_back, name="recovery", daemon=True)
                self._recovery.start()
        else:
            for arrival in batch:
                arrival.outcome.set_result(outcomes.get(arrival, "ignored: the repository is not in the config"))

    def _sync_once_database_is_back(self) -> None:
        """Few forges send a refused webhook again, and an outage may be too short for the heartbeat to notice."""
        while not self._context.clock.stopping.wait(SECONDS_BETWEEN_CHECKS):
            with suppress(*DATABASE_OUTAGE):
                with self._context.database.writing(lock="intake"):
                    pass
                return sync_everything(self._context)
        return None

    def _store(self, batch: list[_Arrival]) -> dict[_Arrival, Outcome]:
        self._admit_new_repos(batch)
        context, configured = self._context, set(self._context.config.synced_repos)
        # Without the lock, two processes that store the same redeliveries in different orders would deadlock.
        with context.database.writing(lock="intake") as db:
            known = [repo for repo in repos.everything(db) if repo.name in configured]
            concerned = [(arrival, repo) for arrival in batch for repo in _concerned(known, arrival)]
            are_new = events.add(db, [arrival.to_store(repo) for arrival, repo in concerned], context.clock.now())
        for name in {repo.name for _, repo in concerned}:
            context.queue.enqueue("events", name)
        return {it: "stored" if new else "already stored" for (it, _), new in zip(concerned, are_new, strict=True)}

    def _admit_new_repos(self, batch: list[_Arrival]) -> None:
        context, config = self._context, self._context.config
        follow_found(context.database, config)
        for arrival in batch if config.wildcards else ():
            name = f"{arrival.forge}:{arrival.event.repo_path}"
            if not arrival.event.repo_path:
                context.queue.enqueue("discover", arrival.forge)
            elif config.wildcard_over(name) and not self._is_served(arrival):
                admit(context.database, config, name)
                connect(context.database, config, context.repo(name), context.clock.now())
                context.queue.enqueue("refresh", name)

    def _is_served(self, arrival: _Arrival) -> bool:
        served = set(self._context.config.served)
        with self._context.database.reading() as db:
            return bool(_concerned([repo for repo in repos.everything(db) if repo.name in served], arrival))


def _concerned(known: list[Repo], arrival: _Arrival) -> list[Repo]:
    event, on_forge = arrival.event, [repo for repo in known if forge_of(repo.name) == arrival.forge]
    if not event.repo_path:
        return on_forge if event.kind == "repo_changed" else []
    # The id finds a repository that was renamed or transferred.
    by_id = [repo for repo in on_forge if repo.forge_id and repo.forge_id == event.repo_forge_id]
    return (by_id or [repo for repo in on_forge if repo.path.casefold() == event.repo_path.casefold()])[:1]
