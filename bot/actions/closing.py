"""Closes an issue. Only a maintainer's order leads here."""

from bot.actions.context import ActionContext
from bot.actions.handler import Handler, NotYetError, RuledOutError, Wording
from bot.store import issues, suggestions
from bot.store.actions import Action
from bot.store.repos import Repo

MOST_WAITS = 6


class Close(Handler):
    kind = "close"
    duplicate_of: int | None
    # "as fixed", "as a duplicate of #7"
    reason: str

    def wording(self) -> Wording:
        return Wording(f"Closed {self.reason}", f"Close {self.reason}")

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        with context.database.reading() as db:
            request = suggestions.find(db, repo, action.number)
        if request and request.wanted_at and action.attempts < MOST_WAITS:
            raise NotYetError("the comment that says why comes first")
        forge = context.forge(repo)
        if forge.issue(repo.path, action.number).state == "closed":
            raise RuledOutError("it was closed already")
        forge.close(repo.path, action.number, self.duplicate_of)
        # Not every forge sends a webhook for the bot's own change, and the backlog should not wait for a sync.
        closed = forge.issue(repo.path, action.number)
        with context.database.writing() as db:
            issues.save(db, repo, [closed])
        context.queue.enqueue("events", repo.name)
