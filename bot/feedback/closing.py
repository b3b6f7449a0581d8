"""A maintainer closes an issue. A new comment tells its reporter why, and the close waits for that comment."""

from sqlalchemy import Connection

from bot.actions.closing import Close, ClosingComment
from bot.actions.kinds import TakeBack
from bot.actions.signed_comment import SignedComment
from bot.answer.storage import without_rejected
from bot.base.errors import UserError
from bot.comment.compose import ClosingReason
from bot.feedback.maintainer import Maintainer
from bot.feedback.reporter import end_waiting
from bot.store import actions, feedback, suggestions, threads
from bot.store.actions import SPEAKING_KINDS, UNSENT
from bot.store.feedback import issue_subject
from bot.triage.history import known_from, replies_since
from bot.triage.stored_answers import with_text
from classifier.fixes.model import Fix
from classifier.issues import Issue


def close(by: Maintainer, number: int, reason: ClosingReason) -> None:
    """The order is the approval, so the comment is posted in any mode."""
    original = reason.original.number if reason.as_duplicate and reason.original else None
    with by.transaction() as db:
        comment = ClosingComment(markdown=by.composer.closing(by.issue(db, number), reason, by.name))
        close_after(by, number, comment, original or "fixed")


def close_after(by: Maintainer, number: int, comment: SignedComment, why: int | str) -> None:
    """`why` is the original's number, "fixed", "completed" or "not planned"."""
    original = why if isinstance(why, int) else None
    with by.audited(number, f"closed it as {'a duplicate' if original else why}") as db:
        issue = require_open(db, by, number)
        _cancel_what_is_unsent(db, by, number)
        if original:
            by.link_duplicate(number, original)
            by.correct_comment_on(db, number)
        said = actions.add(db, by.repo, number, comment, "pending", by.cause)
        reason = f"as a duplicate of #{original}" if original else f"as {why}"
        order = Close(duplicate_of=original, reason=reason, is_declined=why == "not planned")
        closed = actions.add(db, by.repo, number, order, "pending", by.cause, follows=said)
        _end_question(db, by, issue, follows=closed)


def require_open(db: Connection, by: Maintainer, number: int) -> Issue:
    issue = by.issue(db, number)
    is_reopened = (Close.kind, number) in ((it.kind, it.number) for it in actions.being_taken_back(db, by.repo))
    if (issue.is_closed and not is_reopened) or number in actions.being_closed(db, by.repo):
        raise UserError(f"#{number} is closed already.")
    return issue


def as_fixed(fixing: Fix | None, original: Issue | None = None) -> ClosingReason:
    if fixing is None:
        return ClosingReason(original=original)
    is_unreleased = bool(fixing.standing and fixing.standing.kind == "unreleased")
    return ClosingReason(False, original, fixing.change, None if is_unreleased else fixing.release, is_unreleased)


def close_as_fixed(by: Maintainer, number: int) -> None:
    """The comment names the pull request that the bot's answer gives as the fix, unless that is in doubt."""
    with by.database.reading() as db:
        last, known = suggestions.find(db, by.repo, number), known_from(feedback.on_issue(db, by.repo, number))
        answer = with_text(db, {number: last.answer})[number] if last and last.answer else None
    fix = without_rejected(answer, known).change if answer else None
    is_sound = (
        fix and fix.repo == by.repo.name and fix.standing and fix.standing.kind in ("fixed", "outdated", "unreleased")
    )
    close(by, number, as_fixed(fix if is_sound else None))


def close_as_duplicate(by: Maintainer, number: int, original: int) -> None:
    with by.database.reading() as db:
        found = threads.by_number(db, by.repo, [original]).get(original)
    if found is None:
        raise UserError(f"#{original} is not another issue of {by.repo.name}.")
    close(by, number, ClosingReason(as_duplicate=True, original=found))


def close_as_answered(by: Maintainer, number: int) -> None:
    """Close it as a duplicate where a maintainer or the bot's answer calls it one, and otherwise as fixed."""
    with by.database.reading() as db:
        original, last = by.issue(db, number).duplicate_of, suggestions.find(db, by.repo, number)
        given = feedback.on_issue(db, by.repo, number)
    if not original and feedback.disputed(given):
        raise UserError("The reporter says that it is no duplicate. To close it all the same, name the original.")
    match = last and last.answer and last.answer.duplicate
    if not original and match and match.repo == by.repo.name:
        is_rejected = given.get(("duplicate", issue_subject(match.repo, match.issue.number))) == "rejected"
        original = None if is_rejected else match.issue.number
    if original:
        close_as_duplicate(by, number, original)
    else:
        close_as_fixed(by, number)


def _cancel_what_is_unsent(db: Connection, by: Maintainer, number: int) -> None:
    """That is an answer which has not been posted yet, and an earlier close that the forge refused."""
    suggestions.change(db, by.repo, number, wanted_by=None)
    has_comment = bool(actions.posted_comments(db, by.repo, number))
    for action in actions.on_issue(db, by.repo, number):
        # An edit that is on its way may be taking rejected or deleted text out.
        is_needless = action.kind in SPEAKING_KINDS and (action.status == "held" or not has_comment)
        if action.status in UNSENT and (is_needless or action.kind == Close.kind):
            by.cancel(db, action, "a maintainer closed the issue")


def _end_question(db: Connection, by: Maintainer, issue: Issue, follows: int) -> None:
    """Deletes a question that the reporter has not answered, and takes off the label that came with it."""
    for asked in actions.posted_comments(db, by.repo, issue.number)[-1:]:
        if asked.kind == "question" and not replies_since(issue, asked):
            deletion = TakeBack(action_id=asked.id, what="the question")
            actions.add(db, by.repo, issue.number, deletion, "pending", by.cause, follows=follows)
            end_waiting(db, by.repo, issue.number, by.config, by.now)
