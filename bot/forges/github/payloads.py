"""GitHub's JSON for comments, which is the same in its API and in its webhooks."""

from typing import Any

from bot.issues.records import CommentRecord

# A comment can also be hidden as resolved, outdated, off-topic or a duplicate, which is only tidying.
HARMFUL = ("spam", "abuse")


def is_spam(comment: dict[str, Any]) -> bool:
    """Whether a maintainer hid the comment as spam or abuse, or for a reason that GitHub does not give."""
    hidden = comment.get("minimized")
    return hidden is not None and (hidden.get("reason") or "spam").lower() in HARMFUL


def comment_record(comment: dict[str, Any], number: Any) -> CommentRecord:
    """Parses a comment. Spam loses its text, but the bot's own comment keeps it, or a second would be posted."""
    record = CommentRecord.model_validate(comment | {"issue": number})
    return (
        record.model_copy(update={"body": "", "reactions": 0}) if is_spam(comment) and not record.has_marker else record
    )
