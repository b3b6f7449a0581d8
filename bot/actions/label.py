"""Adds a label to an issue, or removes one."""

from sqlalchemy import Connection

from bot.actions.context import ActionContext
from bot.actions.handler import Handler, RuledOutError, Wording
from bot.store import labels, repos
from bot.store.actions import Action
from bot.store.repos import Repo


class AddLabel(Handler):
    kind = "label"
    name: str

    def wording(self) -> Wording:
        return Wording("Added", "Add", label=self.name)

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        forge = context.forge(repo)
        # A forge creates a label that it does not know, so the list must be fresh.
        if self.name not in {label.name for label in forge.labels(repo.path)}:
            raise RuledOutError("the label no longer exists")
        with context.database.writing() as db:
            repos.lock(db, repo)
            state = labels.states(db, repo, action.number).get(self.name)
            if state is None and action.actor:
                # It was abandoned, and a maintainer has retried it.
                labels.choose(db, repo, action.number, self.name)
            elif state not in ("planned", "present"):
                raise RuledOutError("a person removed the label")
        if state != "present":
            forge.add_label(repo.path, action.number, self.name)

    def abandon(self, db: Connection, repo: Repo, action: Action) -> None:
        labels.unplan(db, repo, action.number, self.name)


class RemoveLabel(Handler):
    kind = "unlabel"
    name: str

    def wording(self) -> Wording:
        return Wording("Removed", "Remove", label=self.name)

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        context.forge(repo).remove_label(repo.path, action.number, self.name)
