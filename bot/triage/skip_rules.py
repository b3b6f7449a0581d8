"""The reasons to leave an issue alone, whatever there is to say about it."""

from bot.config import RepoConfig
from bot.issues.bots import is_bot_login
from classifier.issues import Issue
from classifier.patterns import matches_any


def reason_to_skip(config: RepoConfig, issue: Issue, *, filed_by_bot: bool) -> str | None:
    skip, author = config.skip, issue.author or ""
    if config.paused:
        return "the repository is paused"
    if issue.is_closed:
        return "the issue is closed"
    if skip.bots and (filed_by_bot or is_bot_login(author)):
        return "a bot filed it"
    if matches_any(author, skip.authors):
        return "its author is on the skip list"
    if any(matches_any(label, skip.labels) for label in issue.labels):
        return "one of its labels is on the skip list"
    if matches_any(issue.title, skip.titles):
        return "its title is on the skip list"
    return None
