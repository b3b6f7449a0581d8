"""Decides what to ask the reporter for."""

from bot.answer import Answer
from bot.config import RepoConfig
from bot.decision.history import History
from classifier.conversation import Ask, missing_from
from classifier.issues import Issue


def what_to_ask(issue: Issue, answer: Answer, repo: str, config: RepoConfig, history: History) -> tuple[Ask, ...]:
    """Once the problem is known, only the version can still change the advice."""
    if not (config.ask and history.may_ask) or history.is_question or issue.is_closed:
        return ()
    missing = missing_from(issue, answer, repo)
    if answer.change and answer.change.standing.kind == "fixed" and answer.change.release:
        return ("version",) if "version" in missing else ()
    return () if answer.duplicate or answer.reply or answer.change or answer.section or answer.fix else missing
