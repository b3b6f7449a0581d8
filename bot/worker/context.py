"""Everything that the service's steps are handed."""

from dataclasses import dataclass
from threading import Event

from bot.base.clock import Clock
from bot.base.environment import Environment
from bot.base.queue import Queue
from bot.base.repo_names import forge_of
from bot.config import Config
from bot.feedback.maintainer import Maintainer
from bot.forges.interface import Forge
from bot.store import repos
from bot.store.database import Database
from bot.store.repos import Repo
from bot.triage.triager import Triager
from bot.worker.rush import Rush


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

    def maintainer(self, repo: Repo, name: str) -> Maintainer:
        return Maintainer(self.database, self.queue, self.config.repo(repo.name), repo, name, self.clock.now())
