"""A maintainer closes an issue. The bot answers it once more first, so that its reporter learns why."""

from bot.actions.closing import Close
from bot.base.errors import UserError
from bot.feedback.maintainer import Maintainer
from bot.store import actions, feedback, suggestions
from bot.store.feedback import issue_subject


def close_as_fixed(by: Maintainer, number: int) -> None:
    _require_open(by, number)
    with by.audited(number, "closed it as fixed") as db:
        by.tell_reporter(db, number)
        actions.add(db, by.repo, number, Close(duplicate_of=None, reason="as fixed"), "pending", by.cause)


def close_as_duplicate(by: Maintainer, number: int, original: int) -> None:
    _require_open(by, number)
    by.accept_duplicate(number, original)
    with by.audited(number, "closed it as a duplicate") as db:
        order = Close(duplicate_of=original, reason=f"as a duplicate of #{original}")
        actions.add(db, by.repo, number, order, "pending", by.cause)


def close_as_answered(by: Maintainer, number: int) -> None:
    """Close it as a duplicate where a maintainer or the bot's answer calls it one, and otherwise as fixed."""
    with by.database.reading() as db:
        original, last = by.issue(db, number).duplicate_of, suggestions.find(db, by.repo, number)
        given = feedback.on_issue(db, by.repo, number)
    match = last and last.answer and last.answer.duplicate
    if not original and match and match.repo == by.repo.name:
        is_rejected = given.get(("duplicate", issue_subject(match.repo, match.issue.number))) == "rejected"
        original = None if is_rejected else match.issue.number
    if original:
        close_as_duplicate(by, number, original)
    else:
        close_as_fixed(by, number)


def _require_open(by: Maintainer, number: int) -> None:
    with by.database.reading() as db:
        if by.issue(db, number).is_closed or number in actions.being_closed(db, by.repo):
            raise UserError(f"#{number} is closed already.")
