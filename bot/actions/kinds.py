"""The registry of action handlers, and the action that takes another one back."""

from contextlib import suppress

from sqlalchemy import Connection

from bot.actions.alert import Alert
from bot.actions.assignment import Assign
from bot.actions.closing import Close, ClosingComment
from bot.actions.comment import Comment, Question, Withdrawal
from bot.actions.handler import ActionContext, Handler, Wording
from bot.actions.label import AddLabel, RemoveLabel
from bot.actions.reaction import Reaction
from bot.actions.signed_comment import SignedComment
from bot.store import actions
from bot.store.actions import TAKE_BACK, Action, Cause
from bot.store.repos import Repo


class TakeBack(Handler):
    """Later actions on the issue wait for it."""

    kind = TAKE_BACK
    action_id: int
    what: str

    def wording(self) -> Wording:
        return Wording(f"Took back {self.what}", f"Take back {self.what}")

    def perform(self, context: ActionContext, repo: Repo, action: Action) -> None:
        with context.database.reading() as db:
            taken = actions.find(db, repo, self.action_id)
        if taken and taken.may_have_arrived:
            load(taken.kind, taken.content).take_back(context, repo, taken)

    def record(self, db: Connection, repo: Repo, action: Action) -> None:
        if taken := actions.find(db, repo, self.action_id):
            reason = "it was sent, and then taken back" if taken.status == "done" else taken.reason
            actions.change(db, taken, status="dropped", reason=reason, tried_at=None)


HANDLERS: tuple[type[Handler], ...] = (
    Comment,
    Question,
    Withdrawal,
    AddLabel,
    RemoveLabel,
    Reaction,
    SignedComment,
    ClosingComment,
    Close,
    TakeBack,
    Assign,
    Alert,
)


def load(kind: str, content: str) -> Handler:
    """Raises ValueError for an unknown kind, or a payload that does not fit it."""
    for handler in HANDLERS:
        if handler.kind == kind:
            return handler.from_content(content)
    raise ValueError(f"'{kind}' is no kind of action")


def cancel(db: Connection, repo: Repo, action: Action, reason: str, cause: Cause) -> bool:
    """Drops the action and those that follow it, and has it taken back if it may have arrived.

    Returns False if it may have, and is of a kind that cannot be taken back.
    """
    actions.drop_unsent(db, [action], reason, cause.decided_at)
    with suppress(ValueError):
        if action.may_have_arrived and (what := load(action.kind, action.content).to_take_back):
            actions.add(db, repo, action.number, TakeBack(action_id=action.id, what=what), "pending", cause)
            return True
    return not action.may_have_arrived


def wording(kind: str, content: str) -> Wording:
    try:
        return load(kind, content).wording()
    except ValueError:
        return Wording(f"Unreadable action ({kind})", f"Unreadable action ({kind})")
