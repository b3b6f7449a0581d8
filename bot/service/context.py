"""Everything that the service's steps are handed. It is wired here, once."""

from dataclasses import dataclass
from threading import Event
from typing import Literal, Protocol

from bot.clock import Clock
from bot.config import Config
from bot.environment import Environment
from bot.forges.interface import Forge
from bot.history.identity import adopt_former_self
from bot.learning.triager import Triager
from bot.names import forge_of
from bot.service.rush import Rush
from bot.store import repos
from bot.store.database import Database
from bot.store.repos import Repo
from bot.workspace import Workspace

Job = Literal["events", "actions", "refresh", "train"]


class Queue(Protocol):
    def enqueue(self, job: Job, repo: str, delay_seconds: float = 0) -> None:
        """A repository's jobs of one kind run one at a time. A job with nothing to do is harmless."""


@dataclass(frozen=True)
class Context:
    environment: Environment
    config: Config
    database: Database
    forges: dict[str, Forge]
    triager: Triager
    queue: Queue
    clock: Clock
    rush: Rush

    @property
    def stopping(self) -> Event:
        return self.clock.stopping

    @classmethod
    def create(cls, workspace: Workspace, queue: Queue, clock: Clock) -> "Context":
        config, database = workspace.config, workspace.database
        triager = Triager(database, config)
        forges = {name: workspace.forge(name, clock) for name in config.forges}
        for name in config.synced_repos:
            # A broken template should stop the start, not the first comment.
            triager.composer(name)
            adopt_former_self(database, forges[forge_of(name)], name, config.synced_repos)
            repo = workspace.repo(name)
            if repo.connected_at is None and name in config.repos:
                with database.writing() as db:
                    repos.change(db, repo, connected_at=clock.now())
        return cls(workspace.environment, config, database, forges, triager, queue, clock, Rush(clock))

    def between_steps(self) -> None:
        """Where a job stops when the service does, and waits when webhooks need the process."""
        self.clock.check_running()
        self.rush.give_way()

    def repo(self, name: str) -> Repo:
        with self.database.reading() as db:
            repo = repos.find(db, name)
        if repo is None:
            raise LookupError(f"{name} is not in the database")
        return repo

    def forge(self, repo: Repo) -> Forge:
        return self.forges[forge_of(repo.name)]
