"""Reacts to a command, to show whether it worked."""

from bot.actions.handler import ActionContext, Handler, Wording
from bot.store.actions import Action
from bot.store.repos import Repo


class Reaction(Handler):
    kind = "reaction"
    comment_id: str
    succeeded: bool

    def wording(self) -> Wording:
        target = "to a command" if self.succeeded else "to a failed command"
        return Wording(f"Reacted {target}", f"React {target}")

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        context.forge(repo).react(repo.path, action.number, self.comment_id, self.succeeded)
