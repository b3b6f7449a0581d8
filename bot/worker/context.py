"""What a job needs in order to run."""

from dataclasses import dataclass

from bot.actions.context import ActionContext
from bot.base.environment import Environment
from bot.feedback.maintainer import Maintainer
from bot.store.repos import Repo
from bot.triage.triager import Triager


@dataclass(frozen=True)
class Context(ActionContext):
    environment: Environment
    triager: Triager

    def maintainer(self, repo: Repo, name: str) -> Maintainer:
        return Maintainer(self.database, self.queue, self.config.repo(repo.name), repo, name, self.clock.now())
