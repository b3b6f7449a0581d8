"""After a rejection, takes the rejected part out of the bot's comment. It never adds text, so it needs no approval."""

from dataclasses import replace

from sqlalchemy import Connection

from bot.actions.planning import Planner
from bot.comment import Composer
from bot.comment.quoting import code
from bot.config import Config
from bot.decision import decide
from bot.decision.history import Rejections
from bot.store import actions, citations, feedback, suggestions
from bot.store.actions import SPEAKING_KINDS, Action, Cause
from bot.store.repos import Repo
from bot.triage.history import issue_history, rejections
from bot.triage.stored_answers import with_text
from classifier.conversation import with_replies
from classifier.issues import Issue
from classifier.traces import read


def correct_comment(db: Connection, config: Config, repo: Repo, issue: Issue, composer: Composer, cause: Cause) -> None:
    """Decide again from the stored answer. A new triage could bring in a match or a fix that nobody has seen."""
    last, logged = suggestions.find(db, repo, issue.number), actions.comments_on(db, repo, issue.number)
    planner = Planner(db, repo, issue, composer, cause)
    issue = with_replies(issue, repo.name)
    reading = read(issue.body, composer.config.frame_rules, issue.title)
    if not (last and last.answer and any(action.status != "dropped" for action in logged)):
        # Any comment is from before this database, and what it says is not known.
        if rejections(feedback.on_issue(db, repo, issue.number)).whole_answer:
            planner.withdraw(reading, "pending")
        return
    stored = replace(with_text(db, {issue.number: last.answer})[issue.number], reading=reading)
    history = issue_history(db, config, repo, issue, stored)
    posted = [action for action in logged if action.status in ("done", "pending", "failed")][-1:]
    held = [action for action in logged if action.status == "held"]
    wrong = [action for action in posted + held if _says_something_rejected(db, action, history.rejected)]
    if not wrong or history.comment_was_deleted:
        return
    history = replace(
        history,
        asked_by_maintainer=True,
        comment_was_discarded=False,
        confirmed=stored.duplicate if stored.is_confirmed and history.confirmed else None,
        pinned_reply=history.pinned_reply if stored.is_pinned else None,
    )
    decision = decide(issue, stored, composer, history)
    stands_as_answered = last.silence is None and posted == logged[-1:]
    planner.correct(decision, wrong, stands_as_answered=stands_as_answered)
    if decision.silence:
        suggestions.change(db, repo, issue.number, silence=decision.silence)


def _says_something_rejected(db: Connection, action: Action, rejected: Rejections) -> bool:
    cited = citations.of_action(db, action)
    return action.kind in SPEAKING_KINDS and (
        rejected.whole_answer
        or any(code(name) in action.content for name in rejected.labels)
        or any((source.name, number) in rejected.matches for source, number, _ in cited)
        or any((source.name, number) in rejected.fixes for source, number, quoted in cited if quoted is not None)
    )
