"""Closes an issue, after a comment that says why. Only a maintainer's order leads here."""

from bot.actions.handler import ActionContext, Handler, RuledOutError, Wording
from bot.actions.signed_comment import SignedComment
from bot.store import issues
from bot.store.actions import Action
from bot.store.repos import Repo

CLOSED_ALREADY = "it was closed already"


class ClosingComment(SignedComment):
    """It is posted only on an open issue, and stays on a closed one."""

    kind = "closing comment"
    to_take_back = "the closing comment"

    def wording(self) -> Wording:
        return Wording("Said why it is closed", "Say why it is closed", markdown=self.markdown)

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        if not action.tried_at and _is_closed(context, repo, action.number):
            raise RuledOutError(CLOSED_ALREADY)
        super().perform(context, repo, action)

    def take_back(self, context: ActionContext, repo: Repo, action: Action) -> None:
        if _is_closed(context, repo, action.number):
            raise RuledOutError(CLOSED_ALREADY)
        super().take_back(context, repo, action)


class Close(Handler):
    kind = "close"
    duplicate_of: int | None
    # "as fixed", "as a duplicate of #7"
    reason: str
    is_declined: bool = False

    def wording(self) -> Wording:
        return Wording(f"Closed {self.reason}", f"Close {self.reason}")

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        was_open = not _is_closed(context, repo, action.number)
        if was_open:
            context.forge(repo).close(repo.path, action.number, self.duplicate_of, declined=self.is_declined)
        _store_state(context, repo, action.number)
        if not (was_open or action.tried_at):
            raise RuledOutError(CLOSED_ALREADY)

    def take_back(self, context: ActionContext, repo: Repo, action: Action) -> None:
        """Only Undo leads here. After a discarded try, it may as well be a person who has closed the issue."""
        if _is_closed(context, repo, action.number):
            context.forge(repo).reopen(repo.path, action.number)
        _store_state(context, repo, action.number)


def _store_state(context: ActionContext, repo: Repo, number: int) -> None:
    """Not every forge sends a webhook for the bot's own change, and the Inbox should not wait for a sync."""
    record = context.forge(repo).issue(repo.path, number)
    with context.database.writing() as db:
        issues.save(db, repo, [record.model_copy(update={"labels": None})])
    context.queue.enqueue("events", repo.name)


def _is_closed(context: ActionContext, repo: Repo, number: int) -> bool:
    return context.forge(repo).issue(repo.path, number).state == "closed"
