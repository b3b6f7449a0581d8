"""After a rejection, takes the rejected part out of the bot's comment. It never adds text, so it needs no approval."""

from dataclasses import replace

from sqlalchemy import Connection

from bot.actions.planning import Planner
from bot.answer.storage import without_rejected
from bot.comment import Composer
from bot.comment.quoting import code
from bot.config import Config
from bot.decision import decide
from bot.store import actions, citations, feedback, suggestions
from bot.store.actions import SPEAKING_KINDS, Action, Cause
from bot.store.repos import Repo
from bot.triage.history import issue_history
from bot.triage.stored_answers import with_text
from classifier.answer import Known
from classifier.issues import Issue
from classifier.report import Report


def correct_comment(db: Connection, config: Config, repo: Repo, issue: Issue, composer: Composer, cause: Cause) -> None:
    """Decide again from the stored answer. A new triage could bring in a match or a fix that nobody has seen."""
    last, logged = suggestions.find(db, repo, issue.number), actions.comments_on(db, repo, issue.number)
    planner = Planner(db, repo, issue, composer, cause)
    report, history = Report(issue, repo.project, composer.config.frame_rules), issue_history(db, config, repo, issue)
    known = history.known_with(composer)
    if not (last and last.answer and any(action.status != "dropped" for action in logged)):
        # Any comment is from before this database, and what it says is not known.
        if known.rejected_by:
            planner.withdraw(report.reading, "pending")
        return
    posted = [action for action in logged if action.status in ("done", "pending", "failed")][-1:]
    held = [action for action in logged if action.status == "held"]
    given = feedback.on_issue(db, repo, issue.number)
    rejected_labels = [name for (kind, name), outcome in given.items() if kind == "label" and outcome == "rejected"]
    wrong = [action for action in posted + held if _says_something_rejected(db, action, known, rejected_labels)]
    if not wrong or history.comment_was_deleted:
        return
    stored = replace(with_text(db, {issue.number: last.answer})[issue.number], reading=report.reading)
    if stored.reply:
        text = known.pinned_reply(report)
        stored = replace(stored, advice=replace(stored.reply, text=text) if text else None)
    history = replace(history, asked_by_maintainer=True, comment_was_discarded=False)
    decision = decide(issue, without_rejected(stored, known), composer, history)
    stands_as_answered = last.silence is None and posted == logged[-1:]
    planner.correct(decision, wrong, stands_as_answered=stands_as_answered)
    if decision.silence:
        suggestions.change(db, repo, issue.number, silence=decision.silence)


def _says_something_rejected(db: Connection, action: Action, known: Known, labels: list[str]) -> bool:
    cited = citations.of_action(db, action)
    return action.kind in SPEAKING_KINDS and (
        known.rejected_by is not None
        or any(code(name) in action.content for name in labels)
        or any((source.name, number) in known.rejected_matches for source, number, _ in cited)
        or any((source.name, number) in known.rejected_fixes for source, number, quoted in cited if quoted is not None)
    )
