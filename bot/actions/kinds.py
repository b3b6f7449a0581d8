"""The registry of action handlers."""

from bot.actions.alert import Alert
from bot.actions.assignment import Assign
from bot.actions.closing import Close
from bot.actions.comment import Comment, Question, Withdrawal
from bot.actions.handler import Handler, Wording
from bot.actions.label import AddLabel, RemoveLabel
from bot.actions.reaction import Reaction

HANDLERS: tuple[type[Handler], ...] = (
    Comment,
    Question,
    Withdrawal,
    AddLabel,
    RemoveLabel,
    Reaction,
    Close,
    Assign,
    Alert,
)


def load(kind: str, content: str) -> Handler:
    """Raises ValueError for an unknown kind, or a payload that does not fit it."""
    for handler in HANDLERS:
        if handler.kind == kind:
            return handler.from_content(content)
    raise ValueError(f"'{kind}' is no kind of action")


def wording(kind: str, content: str) -> Wording:
    try:
        return load(kind, content).wording()
    except ValueError:
        return Wording(f"Unreadable action ({kind})", f"Unreadable action ({kind})")
