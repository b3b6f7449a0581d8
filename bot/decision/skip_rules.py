"""The reasons to leave an issue alone, or to post no comment on it, whatever there is to say."""

from bot.config import RepoConfig
from bot.decision.history import History
from bot.decision.silence import Silence
from bot.issues.records import is_bot_login
from classifier.issues import Issue
from classifier.patterns import matches_any


def reason_to_skip(issue: Issue, config: RepoConfig, history: History) -> Silence | None:
    if history.asked_by_maintainer or history.is_question:
        return None
    if history.is_paused:
        return Silence.PAUSED
    if history.must_retract:
        # A comment that relies on deleted text is rewritten, even on an issue that would now be skipped.
        return None
    skip, author = config.skip, issue.author or ""
    rules = {
        Silence.BACKLOG: history.is_backlog,
        Silence.CLOSED: issue.is_closed,
        Silence.BY_BOT: skip.bots and (history.filed_by_bot or is_bot_login(author)),
        Silence.SKIPPED_AUTHOR: matches_any(author, skip.authors),
        Silence.SKIPPED_LABEL: any(matches_any(label, skip.labels) for label in issue.labels),
        Silence.SKIPPED_TITLE: matches_any(issue.title, skip.titles),
    }
    return next((reason for reason, applies in rules.items() if applies), None)


def reason_not_to_post(history: History) -> Silence | None:
    if history.comment_was_deleted:
        return Silence.DELETED
    return Silence.DISCARDED if history.comment_was_discarded else None
