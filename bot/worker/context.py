"""What a job needs in order to run."""

from dataclasses import dataclass

from bot.actions.handler import ActionContext
from bot.base.environment import Environment
from bot.config import RepoConfig
from bot.feedback.maintainer import Maintainer
from bot.store import repo_settings
from bot.store.repos import Repo


@dataclass(frozen=True)
class Context(ActionContext):
    environment: Environment

    def settings(self, repo: Repo) -> RepoConfig:
        """Returns the repository's settings as they stand, with the dashboard's changes."""
        with self.database.reading() as db:
            return repo_settings.current(db, repo, self.config.repo(repo.name))

    def maintainer(self, repo: Repo, name: str) -> Maintainer:
        return Maintainer(self.database, self.queue, self.config, repo, name, self.clock.now())
