"""Assigns an issue. Those who are assigned already stay."""

from bot.actions.handler import ActionContext, Handler, RuledOutError, Wording
from bot.forges.errors import RefusedError
from bot.store import issues
from bot.store.actions import Action
from bot.store.repos import Repo


class Assign(Handler):
    kind = "assignment"
    to_take_back = "the assignment"
    login: str

    def wording(self) -> Wording:
        return Wording(f"Assigned {self.login}", f"Assign {self.login}")

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        forge = context.forge(repo)
        assigned = forge.issue(repo.path, action.number).assignees
        if self._is_among(assigned) and not action.tried_at:
            raise RuledOutError(f"{self.login} was assigned already")
        if not self._is_among(assigned):
            if assigned and not action.actor:
                raise RuledOutError("someone else was assigned first")
            forge.assign(repo.path, action.number, [*assigned, self.login])
            assigned = forge.issue(repo.path, action.number).assignees
        if not self._is_among(assigned):
            raise RefusedError(f"The forge did not assign {self.login}. Both they and the bot need access for that")
        with context.database.writing() as db:
            issues.set_assignees(db, repo, action.number, assigned)

    def take_back(self, context: ActionContext, repo: Repo, action: Action) -> None:
        forge = context.forge(repo)
        assigned = forge.issue(repo.path, action.number).assignees
        others = [login for login in assigned if not self._is_among([login])]
        if others != assigned:
            forge.assign(repo.path, action.number, others)
        with context.database.writing() as db:
            issues.set_assignees(db, repo, action.number, others)

    def _is_among(self, logins: list[str]) -> bool:
        return self.login.casefold() in map(str.casefold, logins)
