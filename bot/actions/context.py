"""What an action needs in order to run."""

from dataclasses import dataclass

from bot.base.clock import Clock
from bot.base.queue import Queue
from bot.base.repo_names import forge_of
from bot.config import Config
from bot.forges.interface import Forge
from bot.store import repos
from bot.store.database import Database
from bot.store.repos import Repo


@dataclass(frozen=True)
class ActionContext:
    config: Config
    database: Database
    forges: dict[str, Forge]
    queue: Queue
    clock: Clock

    def repo(self, name: str) -> Repo:
        with self.database.reading() as db:
            repo = repos.find(db, name)
        if repo is None:
            raise LookupError(f"{name} is not in the database")
        return repo

    def forge(self, repo: Repo) -> Forge:
        return self.forges[forge_of(repo.name)]
